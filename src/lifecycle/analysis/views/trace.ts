import type { Blame } from "../../domain/views/blame.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import type { PinAtTurn } from "../../domain/views/pin.ts";
import { finderOf, searchPattern } from "../../domain/views/presence.ts";
import { TOKEN_GROUPS } from "../../domain/views/token-groups.ts";
import { MASK } from "../../support/credentials.ts";
import { mask, maskedPart } from "../../support/secrets.ts";
import { withoutUndefined } from "../../support/values.ts";
import type { AuditSummary } from "../compactions/audits.ts";
import { compactionsOf } from "../compactions/compactions.ts";
import { drops, isTrailInferred, trailOf } from "../compactions/pins.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { partsOf } from "../requests/parts.ts";
import { saidIn, type Said } from "./said.ts";
import { matchOf, type Match } from "./search.ts";

/** A run of turns in which the model stood alike to a text. */
export interface TraceEvent {
  state: "present" | "only-in-summary" | "gone" | "unknown";
  turn: number;
  lastTurn: number;
  /** It is about the turn still to come, after a compaction or a reset. */
  upcoming?: true;
  cause: string;
  blame?: Blame;
  /** Of the compaction that caused it. */
  summary?: string;
  place: ViewLink;
}

export interface Trace {
  /** As the conversation spells it, where it never has the letter case that was asked for. A credential is masked. */
  text: string;
  /** Absent for a text that nobody said, such as one of the instructions. */
  first?: Match;
  /** It was not found, but the session was stored with credentials masked, and it may be one of those. */
  mayBeMasked?: true;
  /** What it rests on, when that is not the captured requests. */
  inferredFrom?: string;
  events: TraceEvent[];
}

const SPEAKERS: Record<string, string> = { assistant: "the model's reply", toolResult: "a tool's result" };

type Explanation = Pick<TraceEvent, "cause"> & Partial<Pick<TraceEvent, "blame" | "summary" | "place">>;
type DatedAudit = AuditSummary & { name: string; place: ViewLink };

function firstMention(conversation: Conversation, typed: string): { text: string; said?: Said } {
  const [holds, pattern] = [finderOf(typed), searchPattern(typed)];
  let alike: ReturnType<typeof firstMention> | undefined;
  for (const said of saidIn(conversation, typed)) {
    // The model is not sent a command, such as the /pin of this very text.
    if (said.role === "command") continue;
    if (holds(said.text)) return { text: typed, said };
    const [text] = (!alike && pattern?.exec(said.text)) || [];
    if (text) alike = { text, said };
  }
  return alike ?? { text: typed };
}

/** Those of the entries after `from` and up to `to`. */
function auditsBetween(conversation: Conversation, from: number, to: number): DatedAudit[] {
  return compactionsOf(conversation)
    .filter(({ rootId }) => rootId > from && rootId <= to)
    .flatMap(({ rootId, turn, audits }) =>
      audits.map((audit) => ({
        ...audit,
        name: `${audit.backend === "engine" ? "the" : "Codex's"} compaction ${conversation.entry(rootId)?.is("turn") ? "at" : "after"} turn ${turn}`,
        place: { rootId, spanId: audit.spanId, view: "compaction" } as const,
      })),
    );
}

/** `since` is the id of the turn before the one that `at` is about. */
function explain(conversation: Conversation, text: string, at: PinAtTurn, since: number): Explanation {
  const { state, keptBy, goneSince, lostBy: blame, upcoming, inferredFrom } = at;
  const holds = finderOf(text);
  const until = upcoming ? Infinity : (conversation.turn(at.turn)?.id ?? 0);
  const evidence = (audit?: DatedAudit): Pick<Explanation, "summary" | "place"> => ({
    summary: audit?.summary ? mask(audit.summary) : undefined,
    place: audit?.place,
  });

  if (state === "present") {
    const layers = keptBy.map((group) => TOKEN_GROUPS[group]).join(", ");
    return { cause: layers ? `Held in: ${layers}` : "In the context" };
  }
  if (state === "summary") {
    const keeper = auditsBetween(conversation, 0, until).findLast(({ summary }) => summary && holds(summary));
    return { cause: keeper ? `Kept by the summary of ${keeper.name}` : "Kept by a summary", ...evidence(keeper) };
  }
  if (at.isMasked) return { cause: "It may be one of the credentials that were masked before they were stored" };
  if (state === "unknown") {
    const sealed = auditsBetween(conversation, 0, until).findLast(({ encrypted }) => encrypted);
    const turn = conversation.turn(at.turn);
    return sealed && (inferredFrom ?? (turn && partsOf(turn)))
      ? { cause: `It may be in the encrypted summary of ${sealed.name}`, ...evidence(sealed) }
      : { cause: upcoming ? "The next request will tell" : "No request was captured" };
  }
  // A paired thread goes on holding what the transcript dropped, so in a file the loss can be from long before.
  const loser = auditsBetween(conversation, conversation.has("request") ? since : 0, until).findLast(
    ({ backend, spanId }) =>
      blame === (backend === "engine" ? "engine" : "codex") && drops(conversation, spanId, holds),
  );
  const inAssembly = !loser && !upcoming && (blame === "engine" || blame === "projection");
  const place = inAssembly ? ({ rootId: until, view: "context" } as const) : loser?.place;
  return { cause: `Lost in ${goneSince}`, blame, ...evidence(loser), place };
}

/** A pin looks at a turn's end, and so misses a reply, and a text that the same turn goes on to lose. */
function openingOf(conversation: Conversation, text: string, said: Said | undefined): PinAtTurn | undefined {
  const turn = conversation.turn(said?.turn ?? 0);
  const isOwnMessage = said?.place.row && said.place.row.index < 0;
  if (!turn || !isOwnMessage || turn.isRunning) return undefined;
  const holds = finderOf(text);
  const wasSent = (): boolean =>
    turn.requests.some((request) => partsOf(turn, request)?.some((part) => holds(part.text)));
  const hadIt = said.role === "assistant" || conversation.source.inferTrail !== undefined || wasSent();
  return hadIt ? { turn: said.turn ?? 0, state: "present", keptBy: [] } : undefined;
}

/** Answers "why did it forget this?", with no pin set beforehand. */
export function traceOf({ unmasked: conversation }: Conversation, { text: typed }: { text: string }): Trace {
  const { text, said } = firstMention(conversation, typed.trim());
  const trail = trailOf(conversation, text).filter(({ state }) => state !== "not-yet-said");
  const opening = openingOf(conversation, text, said);
  const [earliest] = trail;
  if (opening && !(earliest && earliest.turn <= opening.turn && earliest.state === "present" && !earliest.upcoming))
    trail.splice(trail.findLastIndex(({ turn }) => turn < opening.turn) + 1, 0, opening);

  const events: TraceEvent[] = [];
  let lastHeldId = 0;
  for (const at of trail) {
    const state = at.state === "summary" ? "only-in-summary" : (at.state as TraceEvent["state"]);
    const [last, rootId] = [events.at(-1), conversation.turn(at.turn)?.id ?? 0];
    if (last?.state === state) last.lastTurn = at.turn;
    else {
      const turn = at.upcoming ? at.turn + 1 : at.turn;
      const isFirstSaid = state === "present" && !last && said?.turn === at.turn;
      const {
        place = { rootId, view: conversation.has("assembly") ? "context" : "transcript" } as const,
        ...explanation
      } = isFirstSaid
        ? { cause: `First said in ${SPEAKERS[said.role] ?? `a ${said.role} message`}`, place: said.place }
        : explain(conversation, text, at, lastHeldId);
      events.push(withoutUndefined({ state, turn, lastTurn: turn, upcoming: at.upcoming, ...explanation, place }));
    }
    if (at !== opening && (state === "present" || state === "only-in-summary")) lastHeldId = rootId;
  }
  const first = said && matchOf(said, searchPattern(text));
  const inferredFrom = isTrailInferred(conversation) ? "the file" : trail.find((at) => !at.upcoming)?.inferredFrom;
  const at = said?.text.indexOf(text) ?? -1;
  const shown = said && at >= 0 ? maskedPart(said.text, [at, at + text.length]) : mask(text);
  const mayBeMasked = (!said && saidIn(conversation, MASK).some((each) => each.text.includes(MASK))) || undefined;
  return withoutUndefined({ text: shown, first, mayBeMasked, inferredFrom, events });
}
