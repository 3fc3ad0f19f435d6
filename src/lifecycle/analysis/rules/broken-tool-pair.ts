import { plural } from "../../support/basics.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atMessage } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { listed } from "../findings/wording.ts";

function inAssembly({ turn, assembled, transcript }: TurnEvidence): Hit | undefined {
  const inherited = new Set(transcript.pairs.halves.map(({ id }) => id));
  const broken = assembled.pairs.halves.filter(({ id }) => !inherited.has(id));
  const [first] = broken;
  if (!first) return undefined;
  const lack = ({ id, has }: typeof first): string =>
    has === "call" ? `the call ${id} has no result after it` : `the result of ${id} has no call before it`;
  return {
    severity: "error",
    blame: "engine",
    message: `The assembly breaks ${plural(new Set(broken.map(({ id }) => id)).size, "tool pair")}: ${lack(first)}.`,
    evidence: broken.length > 1 ? listed(broken, lack) : undefined,
    fix: "Keep or drop a tool call and its result together. Cutting just before a user message does that.",
    place: atMessage(turn, "inAssembly", first.index),
  };
}

export const brokenToolPair: Rule = {
  id: "broken-tool-pair",
  version: 2,
  needs: ["assembly"],
  scope: "turn",
  check: inAssembly,
};
