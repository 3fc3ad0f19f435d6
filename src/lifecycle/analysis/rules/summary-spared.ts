import { isSummary } from "../../domain/engine/messages.ts";
import { formatCount, plural } from "../../support/basics.ts";
import { projectedIn, tokensIn } from "../context/messages.ts";
import { atMessage } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

export const summarySpared: Rule = {
  id: "summary-spared",
  version: 1,
  needs: ["assembly", "host"],
  scope: "turn",
  check({ turn }) {
    const { mode, loss } = turn.projection ?? {};
    const lastDropped = loss?.dropped.at(-1);
    if (lastDropped === undefined || (mode !== "per-turn" && mode !== "thread-bootstrap")) return undefined;
    const messages = projectedIn(turn);
    const dropped = new Set(loss?.dropped);
    const index = messages.findIndex((message, at) => at < lastDropped && !dropped.has(at) && isSummary(message));
    if (index < 0) return undefined;
    return {
      severity: "warning",
      blame: "projection",
      message:
        `OpenClaw would cut the oldest text to fit its cap and lose the summary of ${formatCount(tokensIn(messages.slice(index, index + 1)))} tokens; ` +
        `Turnscope kept it and left out ${plural(dropped.size, "other message")}.`,
      fix: "Assemble less than the cap, so that nothing has to be cut.",
      place: atMessage(turn, "inAssembly", index),
    };
  },
};
