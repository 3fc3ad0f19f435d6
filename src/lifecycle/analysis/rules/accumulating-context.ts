import { isDeepStrictEqual } from "node:util";
import { formatCount, plural, sum } from "../../support/basics.ts";
import { filterer } from "../../support/growing-lists.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atRequest } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { partsOf, type RequestPart } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";

/** A hook's text that is shorter than this is a label, not a block. */
const MIN_WRAPPER_CHARS = 200;

const staleIn = filterer(({ origin }: RequestPart) => origin === "stale");
const wrappersIn = filterer(
  ({ origin, role, text }: RequestPart) => origin === "hook" && role === "user" && text.length >= MIN_WRAPPER_CHARS,
);

function earlierProjections({ turn }: TurnEvidence): Hit | undefined {
  const [request, parts = []] = [turn.requests.at(-1), partsOf(turn)];
  const stale = staleIn(parts);
  if (!request || !stale[0]) return undefined;
  const tokens = sum(stale, tokensOf);
  const count = new Set(stale.map(({ segment }) => segment)).size;
  return {
    severity: "warning",
    blame: "projection",
    weight: tokens,
    message: `Codex's thread still holds ${plural(count, "earlier projection")}, which add${count === 1 ? "s" : ""} ${formatCount(tokens)} tokens to the request.`,
    fix: "Use the structured projection, or have the engine ask for thread_bootstrap with an epoch.",
    place: atRequest(
      request,
      parts.findIndex(({ origin }) => origin === "stale"),
    ),
  };
}

function repeatedWrapper({ turn }: TurnEvidence): Hit | undefined {
  const [request, parts = []] = [turn.requests.at(-1), partsOf(turn)];
  const copies = [...Map.groupBy(wrappersIn(parts), ({ detail }) => detail).values()].find(({ length }) => length > 1);
  if (!request || !copies?.[0]) return undefined;
  const tokens = sum(copies, tokensOf);
  return {
    severity: "warning",
    blame: "engine",
    weight: tokens,
    message: `The text of ${copies[0].detail} stays in Codex's thread with each prompt: the request has it ${copies.length} times, for ${formatCount(tokens)} tokens.`,
    fix: "Return text that does not change as prependSystemContext, which is sent once.",
    place: atRequest(
      request,
      parts.findIndex((part) => isDeepStrictEqual(part, copies[0])),
    ),
  };
}

const id = "accumulating-context";
export const accumulatingContext: Rule[] = [
  { id, version: 1, needs: ["request"], scope: "turn", check: earlierProjections },
  { id, version: 1, needs: ["request"], scope: "turn", check: repeatedWrapper },
];
