import { halfPairsIn } from "../../domain/engine/tool-pairs.ts";
import { plural } from "../../support/basics.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { INHERITED, inheritedBy } from "../findings/inherited.ts";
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

function inInput({ turn }: TurnEvidence): Hit | undefined {
  const input = inheritedBy(turn);
  const halves = halfPairsIn(input?.outlines ?? []);
  if (!input || !halves[0]) return undefined;
  const calls = halves.filter(({ has }) => has === "call").length;
  const counts = [
    calls > 0 && `${plural(calls, "tool call")} without a result`,
    halves.length > calls && `${plural(halves.length - calls, "tool result")} without a call`,
  ];
  return {
    ...INHERITED,
    message: `${input.holder} already has ${counts.filter(Boolean).join(" and ")}.`,
    fix: "A stopped turn leaves these behind. An engine may keep, drop or answer them.",
    place: input.at(halves[0].index),
  };
}

const id = "broken-tool-pair";
export const brokenToolPair: Rule[] = [
  { id, version: 2, needs: ["assembly"], scope: "turn", check: inAssembly },
  { id, version: 2, needs: [], scope: "turn", check: inInput },
];
