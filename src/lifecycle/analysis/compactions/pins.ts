import { fullTextOf, isSummary, type AgentMessage } from "../../domain/engine/messages.ts";
import { isEncryptedSummary } from "../../domain/requests/items.ts";
import type { PinAtTurn } from "../../domain/views/pin.ts";
import { finderOf } from "../../domain/views/presence.ts";
import { MASK } from "../../support/credentials.ts";
import { candidatesIn } from "../../support/lazy-list.ts";
import { mask } from "../../support/secrets.ts";
import { numberOf, type Conversation, type Turn } from "../conversation/conversation.ts";
import { derived } from "../conversation/derived.ts";
import { resetsIn } from "../conversation/resets.ts";
import { partsOf, type RequestPart } from "../requests/parts.ts";
import { auditAt } from "./audits.ts";
import { compactionsOf } from "./compactions.ts";
import { outlookAfter } from "./outlook.ts";

type Sighting = Pick<PinAtTurn, "state" | "keptBy" | "inferredFrom" | "isMasked">;
type Loss = Required<Pick<PinAtTurn, "goneSince" | "lostBy">>;

export interface PinTrail {
  text: string;
  turns: PinAtTurn[];
}

type Holds = (text: string) => boolean;

/** Undefined when no part holds the text. */
function heldIn(parts: Pick<RequestPart, "source" | "text">[], holds: Holds): Sighting | undefined {
  const keptBy = [...new Set(parts.filter((part) => holds(part.text)).map(({ source }) => source))];
  if (keptBy.length === 0) return undefined;
  return { state: keptBy.every((source) => source.endsWith("summary")) ? "summary" : "present", keptBy };
}

/** In a gateway's turn with no request. What the assembly lacks, Codex's thread may still hold. */
function inferredSighting({ assembly, history, said, root }: Turn, holds: Holds): Sighting {
  const partOf = (message: AgentMessage): Pick<RequestPart, "source" | "text"> => ({
    source: isSummary(message) ? "engine-summary" : "assembly",
    text: fullTextOf(message),
  });
  const held = heldIn(
    [
      ...(assembly?.messages.map(partOf) ?? []),
      { source: "addition", text: assembly?.systemPromptAddition ?? "" },
      ...said.map((message) => ({ ...partOf(message), source: "prompt" as const })),
    ],
    holds,
  );
  const lack = assembly && root.input.setup.runtime === "openclaw" ? "gone" : "unknown";
  const state = history.some((message) => holds(fullTextOf(message))) ? lack : "not-yet-said";
  return { state, keptBy: [], ...held, inferredFrom: "the engine's assembly" };
}

/** Whether a text has the shape of a credential, or was said in the place of one. */
const isCredential = derived((conversation: Conversation, text: string): boolean => {
  const holds = finderOf(text);
  const isHiddenIn = ({ said }: Turn): boolean =>
    candidatesIn(said, text).some(([, message]) => holds(fullTextOf(message)) && !holds(mask(fullTextOf(message))));
  return mask(text) !== text || (conversation.source.unmasked !== undefined && conversation.turns.some(isHiddenIn));
});

const sighting = derived((entry: Turn, text: string): Sighting => {
  const seen = sightingOf(entry, finderOf(text));
  const isMasked =
    seen.keptBy.length === 0 &&
    isCredential(entry.conversation, text) &&
    sightingOf(entry, finderOf(MASK)).state !== "not-yet-said";
  return isMasked ? { state: "unknown", keptBy: [], isMasked } : seen;
});

function sightingOf(entry: Turn, holds: Holds): Sighting {
  const parts = partsOf(entry);
  if (!parts) return entry.conversation.has("host") ? { state: "unknown", keptBy: [] } : inferredSighting(entry, holds);
  const held = heldIn(parts, holds);
  if (held) return held;
  if (parts.some(({ item }) => item && isEncryptedSummary(item))) return { state: "unknown", keptBy: [] };
  const wasSaid = entry.history.some((message) => holds(fullTextOf(message)));
  return { state: wasSaid ? "gone" : "not-yet-said", keptBy: [] };
}

/** Whether the compaction at a step was given a text, and left nothing that holds it. */
export function drops(conversation: Conversation, spanId: number, holds: Holds): boolean {
  const entries = auditAt(conversation, spanId);
  return entries.some(({ item }) => holds(item.text)) && !entries.some(({ after }) => after && holds(after.text));
}

/** The reset, or else the last compaction, that dropped a text after the entry `from` and up to the entry `to`. */
function lossBetween(
  conversation: Conversation,
  holds: Holds,
  { from, to, leavesThread }: { from: number; to: number; leavesThread: boolean },
): Loss | undefined {
  const reset = resetsIn(conversation).find(({ entry: { id } }) => id > from && id <= to);
  if (reset && from > 0) return { goneSince: `${reset.name} after turn ${reset.turn}`, lostBy: "input" };
  const last = compactionsOf(conversation)
    .filter(({ rootId }) => rootId > from && rootId <= to)
    .flatMap(({ audits, trigger, turn }) =>
      audits.map((audit) => ({ ...audit, when: `${trigger === "manual" ? "after" : "at"} turn ${turn}` })),
    )
    // What Codex did to a thread that was then left behind cannot be the cause.
    .filter(({ backend }) => backend === "engine" || !leavesThread)
    .findLast(({ spanId }) => drops(conversation, spanId, holds));
  if (last?.backend === "engine") return { goneSince: `the engine's compaction ${last.when}`, lostBy: "engine" };
  return last && { goneSince: `Codex's compaction ${last.when}`, lostBy: "codex" };
}

/** Names what lost a text between the last request that had it and that of `entry`. */
const causeOfLoss = derived((entry: Turn, _key: string, text: string, lastSeenId: number): Loss => {
  const holds = finderOf(text);
  const leavesThread = entry.projection?.newThread !== undefined;
  const loss = lossBetween(entry.conversation, holds, { from: lastSeenId, to: entry.id, leavesThread });
  if (loss) return loss;

  const has = (messages: AgentMessage[] = []): boolean => messages.some((message) => holds(fullTextOf(message)));
  if (!has(entry.history)) return { goneSince: `the transcript that turn ${numberOf(entry)} read`, lostBy: "input" };
  return has(entry.assembly?.messages)
    ? { goneSince: `project in turn ${numberOf(entry)}`, lostBy: "projection" }
    : { goneSince: `assemble in turn ${numberOf(entry)}`, lostBy: "engine" };
});

/** Where a text stands after the newest turn, `entry`, if a compaction or a reset has followed it. */
function forecast(conversation: Conversation, entry: Turn, text: string, trail: PinAtTurn[]): PinAtTurn | undefined {
  const reset = resetsIn(conversation).find((each) => each.isAsked && each.entry.id > entry.id);
  const compaction = conversation.ofKind("compaction").findLast(({ id, isRunning }) => id > entry.id && !isRunning);
  const outlook = compaction && !reset ? outlookAfter(compaction) : undefined;
  const latest = trail.at(-1);
  if (!latest || !(reset ?? outlook)) return undefined;

  const holds = finderOf(text);
  const { turn, state, keptBy, goneSince, lostBy } = latest;
  const basis = { turn, keptBy: [], inferredFrom: reset?.name ?? "the compaction's audit", upcoming: true as const };
  // A reset leaves only the instructions, and what an engine or a plugin will add to those is its own affair.
  if (reset && keptBy.includes("runtime")) return { ...basis, state: "present", keptBy: ["runtime"] };
  if (reset && keptBy.includes("addition")) return { ...basis, state: "unknown" };
  const held = outlook && heldIn(outlook.parts, holds);
  if (held) return { ...basis, ...held };

  if (state === "gone" || latest.isMasked) return { ...basis, state, goneSince, lostBy, isMasked: latest.isMasked };
  const transcript = [...entry.history, ...entry.said];
  const wasSaid = trail.some((at) => at.keptBy.length > 0) || transcript.some((message) => holds(fullTextOf(message)));
  if (!wasSaid) return { ...basis, state: "not-yet-said" };
  if (outlook?.opaque) return { ...basis, state: "unknown" };
  const loss = lossBetween(conversation, holds, {
    from: entry.id,
    to: Infinity,
    leavesThread: outlook?.leavesThread ?? true,
  });
  return { ...basis, state: "gone", goneSince: `the compaction after turn ${turn}`, ...loss };
}

/** Follows a text through the captured requests, and on to the next where something has changed that. */
function seenTrail(conversation: Conversation, text: string): PinAtTurn[] {
  const ended = conversation.turns.filter(({ isRunning }) => !isRunning);
  let lastSeenId = 0;
  let loss: Loss | undefined;
  const turns = ended.map((entry): PinAtTurn => {
    const { state, keptBy, ...basis } = sighting(entry, text);
    const turn = numberOf(entry);
    if (keptBy.length > 0) [lastSeenId, loss] = [entry.id, undefined];
    if (state !== "gone" && !(state === "not-yet-said" && lastSeenId > 0)) return { turn, state, keptBy, ...basis };
    loss ??= causeOfLoss(entry, `${lastSeenId} ${text}`, text, lastSeenId);
    return { turn, state: "gone", keptBy, ...basis, ...loss };
  });
  const newest = ended.at(-1);
  const next = newest && forecast(conversation, newest, text, turns);
  return next ? [...turns, next] : turns;
}

/** A file's own account of its context leaves out an engine that was recorded at work on it, and yields to a request. */
export const isTrailInferred = (conversation: Conversation): boolean =>
  conversation.source.inferTrail !== undefined && !conversation.has("assembly") && !conversation.has("request");

export const trailOf = derived(
  (conversation: Conversation, text: string) =>
    (isTrailInferred(conversation) && conversation.source.inferTrail?.(text)) || seenTrail(conversation, text),
);

export function pinTrails(conversation: Conversation, { pins }: { pins: string[] }): PinTrail[] {
  return pins.map((text) => ({ text, turns: trailOf(conversation.unmasked, text) }));
}
