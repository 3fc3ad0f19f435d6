import { isSummary, outlineOf } from "../../domain/engine/messages.ts";
import { halfPairsIn } from "../../domain/engine/tool-pairs.ts";
import { formatCount, plural } from "../../support/basics.ts";
import { projectedIn, tokensIn } from "../context/messages.ts";
import { atMessage } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { describeMessage, listed } from "../findings/wording.ts";

export const projectionLoss: Rule = {
  id: "projection-loss",
  version: 1,
  needs: ["assembly", "host"],
  scope: "turn",
  check({ turn }) {
    const { loss, items = [] } = turn.projection ?? {};
    if (!loss) return undefined;
    const messages = projectedIn(turn);
    // Half a tool pair cannot be sent as an item at all, which is a finding of its own.
    const halves = new Set(items.length > 0 ? halfPairsIn(messages.map(outlineOf)).map(({ index }) => index) : []);
    const [dropped = [], truncated = []] = [loss.dropped, loss.truncated].map((all) =>
      all.filter((at) => !halves.has(at)),
    );
    const lost = [...dropped, ...truncated].toSorted((a, b) => a - b);
    if (lost.length === 0) return undefined;

    const summary = lost.find((index) => messages[index] && isSummary(messages[index]));
    const droppedTokens = tokensIn(dropped.flatMap((index) => messages[index] ?? []));
    const losses = [
      dropped.length > 0 && `left out ${plural(dropped.length, "message")} (${formatCount(droppedTokens)} tokens)`,
      truncated.length > 0 && `cut ${plural(truncated.length, "message")} short`,
    ];
    return {
      severity: summary === undefined ? "warning" : "error",
      blame: "projection",
      weight: droppedTokens,
      message:
        `Of ${formatCount(tokensIn(messages))} assembled tokens, the projection ${losses.filter(Boolean).join(" and ")}` +
        (summary === undefined ? "." : ", a summary among them."),
      evidence: listed(
        lost,
        (index) => `${truncated.includes(index) ? "cut" : "left out"}: ${describeMessage(messages[index])}`,
      ),
      fix: "Assemble less than the cap of four characters for each usable token, raise the budget, or use the structured projection.",
      place: atMessage(turn, "inAssembly", summary ?? lost[0]),
    };
  },
};
