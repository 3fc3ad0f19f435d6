import type { Blame } from "../../domain/views/blame.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import type { Evidence } from "../../domain/views/pin.ts";
import { finderOf, patternOf, searchPattern } from "../../domain/views/presence.ts";
import { TOKEN_GROUPS } from "../../domain/views/token-groups.ts";
import type { FileRequest } from "../../formats/index/status.ts";
import { MASK } from "../../support/credentials.ts";
import { mask, maskedPart } from "../../support/secrets.ts";
import { withoutUndefined } from "../../support/values.ts";
import type { AuditSummary } from "../compactions/audits.ts";
import { compactionsOf } from "../compactions/compactions.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { ENCRYPTED, lacksInstructions } from "../held/context.ts";
import { follow, trailOf, type TrailStop } from "../held/trail.ts";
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
  /** Of its first turn. */
  evidence?: Evidence;
  /** The workspace file whose instructions hold the text. */
  file?: string;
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
  /** It was not found, but nothing shows the instructions, which have the workspace's files. */
  mayBeInInstructions?: true;
  /** What it rests on, when that is not the captured requests. */
  inferredFrom?: string;
  events: TraceEvent[];
  /** Where the session never had the text: the newest of its key's earlier sessions that did. */
  earlier?: Trace & { session: string; file: FileRequest };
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

/** Those of the entries up to `to`. */
function auditsUpTo(conversation: Conversation, to: number): DatedAudit[] {
  return compactionsOf(conversation)
    .filter(({ rootId }) => rootId <= to)
    .flatMap(({ rootId, turn, audits }) =>
      audits.map((audit) => ({
        ...audit,
        name: `${audit.backend === "engine" ? "the" : "Codex's"} compaction ${conversation.entry(rootId)?.is("turn") ? "at" : "after"} turn ${turn}`,
        place: { rootId, spanId: audit.spanId, view: "compaction" } as const,
      })),
    );
}

const quoting = (audit?: DatedAudit): Pick<Explanation, "summary" | "place"> => ({
  summary: audit?.summary ? mask(audit.summary) : undefined,
  place: audit?.place,
});

function explain(conversation: Conversation, text: string, at: TrailStop): Explanation {
  const { state, keptBy, file, goneSince, lostBy: blame, lostAt, doubt = "", upcoming } = at;
  const until = upcoming ? Infinity : (conversation.turn(at.turn)?.id ?? 0);
  if (state === "present") {
    const layers = keptBy.map((group) => (group === "runtime" && file) || TOKEN_GROUPS[group]).join(", ");
    return { cause: layers ? `Held in: ${layers}` : "In the context" };
  }
  const audits = auditsUpTo(conversation, until);
  if (state === "summary") {
    const holds = finderOf(text);
    const isOfCodex = keptBy.includes("native-summary");
    const keeper = audits.findLast(
      ({ backend, summary }) => (backend !== "engine") === isOfCodex && summary && holds(summary),
    );
    return { cause: keeper ? `Kept by the summary of ${keeper.name}` : "Kept by a summary", ...quoting(keeper) };
  }
  if (state === "unknown") {
    const sealed = (doubt === ENCRYPTED || upcoming) && audits.findLast(({ encrypted }) => encrypted);
    return sealed
      ? { cause: `It may be in the encrypted summary of ${sealed.name}`, ...quoting(sealed) }
      : { cause: doubt };
  }
  const loser = audits.find(({ spanId }) => spanId === lostAt);
  const inAssembly = !loser && !upcoming && blame !== "input" && conversation.has("assembly");
  const place = inAssembly ? ({ rootId: until, view: "context" } as const) : loser?.place;
  return { cause: `Lost in ${goneSince}`, blame, ...quoting(loser), place };
}

/** A text as it may be shown: masked, if it is a credential or was said as part of one. */
function shown({ text, said }: ReturnType<typeof firstMention>): string {
  const found = said && patternOf(text).exec(said.text);
  return found ? maskedPart(said.text, [found.index, found.index + found[0].length]) : mask(text);
}

export const shownText = ({ unmasked }: Conversation, text: string): string => shown(firstMention(unmasked, text));

/** Answers "why did it forget this?", with no pin set beforehand. `lastIn` names an earlier session that had it. */
export function traceOf(
  { unmasked: conversation }: Conversation,
  { text: typed, lastIn }: { text: string; lastIn?: string },
): Trace {
  const { text, said } = firstMention(conversation, typed.trim());
  const all =
    lastIn === undefined
      ? trailOf(conversation, text)
      : follow(conversation, text, { goneSince: `the reset that ended ${lastIn}`, lostBy: "input" });
  const trail = all.filter(({ state }) => state !== "not-yet-said" && state !== "not-sent");

  const events: TraceEvent[] = [];
  for (const at of trail) {
    const state = at.state === "summary" ? "only-in-summary" : (at.state as TraceEvent["state"]);
    const [last, rootId] = [events.at(-1), conversation.turn(at.turn)?.id ?? 0];
    if (last?.state === state) {
      last.lastTurn = at.turn;
      continue;
    }
    const { upcoming, evidence, file } = at;
    const turn = upcoming ? at.turn + 1 : at.turn;
    const isFirstSaid = state === "present" && !last && said?.turn === at.turn && said.role !== "instructions";
    const {
      place = { rootId, view: conversation.has("assembly") ? "context" : "transcript" } as const,
      ...explanation
    } = isFirstSaid
      ? { cause: `First said in ${SPEAKERS[said.role] ?? `a ${said.role} message`}`, place: said.place }
      : explain(conversation, text, at);
    events.push(withoutUndefined({ state, turn, lastTurn: turn, upcoming, ...explanation, evidence, file, place }));
  }

  const isNowhere = !said && events.length === 0;
  return withoutUndefined({
    text: shown({ text, said }),
    first: said && matchOf(said, searchPattern(text)),
    mayBeMasked: (!said && saidIn(conversation, MASK).some((each) => each.text.includes(MASK))) || undefined,
    mayBeInInstructions: (isNowhere && all.some(lacksInstructions)) || undefined,
    inferredFrom: all.find(({ inferredFrom, upcoming }) => inferredFrom && !upcoming)?.inferredFrom,
    events,
  });
}
