import { isDeepStrictEqual } from "node:util";
import { DEFAULT_CONTEXT_WINDOW } from "../../domain/projection/limits.ts";
import { inTranscript, type ViewLink } from "../../domain/views/link.ts";
import { formatCount, plural, sum } from "../../support/basics.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import type { Turn } from "../conversation/conversation.ts";
import { cutsOf } from "../findings/cuts.ts";
import type { SessionEvidence, TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atRequest } from "../findings/links.ts";
import { outlinesOf } from "../findings/outlines.ts";
import { additionsIn, windowOf } from "../findings/request-size.ts";
import type { Rule } from "../findings/rule.ts";
import { costOfCarrying, sizedCallsIn } from "../findings/spending.ts";
import { partsOf, type RequestPart } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";

/** A hook's text that is shorter than this is a label, not a block. */
const MIN_WRAPPER_CHARS = 200;

/** The default projection piles up on every run, so that is only information until it takes this share of the window. */
const COSTLY_SHARE = 0.25;

const staleIn = (parts: RequestPart[]): RequestPart[] => additionsIn(parts).filter(({ origin }) => origin === "stale");
const wrappersIn = (parts: RequestPart[]): RequestPart[] =>
  additionsIn(parts).filter(
    ({ origin, role, text }) => origin === "hook" && role === "user" && text.length >= MIN_WRAPPER_CHARS,
  );

const severityOf = (turn: Turn, tokens: number): Hit["severity"] =>
  tokens >= (windowOf(turn) ?? DEFAULT_CONTEXT_WINDOW) * COSTLY_SHARE ? "warning" : "info";

function staleHit(turn: Turn, count: number, tokens: number, place: ViewLink): Hit {
  const amount = `${turn.engine ? "" : "about "}${formatCount(tokens)}`;
  return {
    severity: severityOf(turn, tokens),
    blame: "projection",
    weight: tokens,
    cost: costOfCarrying(tokens, sizedCallsIn(turn)),
    message: `Codex's thread still holds ${plural(count, "earlier projection")}, which add${count === 1 ? "s" : ""} ${amount} tokens to the request.`,
    fix: "Use the structured projection, or have the engine ask for thread_bootstrap with an epoch.",
    place,
  };
}

/** A rollout's thread is at its fullest in the last turn, and in each that a compaction follows. */
function inRollout({ conversation }: SessionEvidence): Hit[] {
  const fullest = [...cutsOf(conversation).map(({ turn }) => turn), conversation.turns.length];
  return [...new Set(fullest)].flatMap((number) => {
    const turn = conversation.turn(number);
    if (!turn || !outlinesOf(turn).some(({ projection }) => projection)) return [];
    const held = turn.last("read-mirror")?.indexed?.outlines ?? [];
    const stale = held.flatMap(({ projection }) => projection?.bytes ?? []);
    const place = inTranscript(
      turn.id,
      held.findIndex(({ projection }) => projection),
    );
    return stale.length > 0 ? [staleHit(turn, stale.length, estimateTokensIn(sum(stale, Number)), place)] : [];
  });
}

function earlierProjections({ turn }: TurnEvidence): Hit | undefined {
  const [request, parts = []] = [turn.requests.at(-1), partsOf(turn)];
  const stale = staleIn(parts);
  if (!request || !stale[0]) return undefined;
  const count = new Set(stale.map(({ segment }) => segment)).size;
  return staleHit(
    turn,
    count,
    sum(stale, tokensOf),
    atRequest(
      request,
      parts.findIndex(({ origin }) => origin === "stale"),
    ),
  );
}

function repeatedWrapper({ turn }: TurnEvidence): Hit | undefined {
  const [request, parts = []] = [turn.requests.at(-1), partsOf(turn)];
  const copies = [...Map.groupBy(wrappersIn(parts), ({ detail }) => detail).values()].find(({ length }) => length > 1);
  if (!request || !copies?.[0]) return undefined;
  const tokens = sum(copies, tokensOf);
  return {
    severity: severityOf(turn, tokens),
    blame: "engine",
    weight: tokens,
    cost: costOfCarrying(tokens, sizedCallsIn(turn)),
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
  { id, version: 3, needs: ["request", "host"], scope: "turn", check: earlierProjections },
  { id, version: 3, needs: ["request", "host"], scope: "turn", check: repeatedWrapper },
  { id, version: 1, needs: ["thread"], scope: "session", check: inRollout },
];
