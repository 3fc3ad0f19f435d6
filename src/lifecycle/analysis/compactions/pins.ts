import { fullTextOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { isEncryptedSummary } from "../../domain/requests/items.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import type { PinAtTurn } from "../../domain/views/pin.ts";
import { finderOf } from "../../domain/views/presence.ts";
import { perEndedSpan } from "../conversation/derived.ts";
import { assemblyOf, historyOf, mirroredOf, projectionOf } from "../conversation/entry.ts";
import { turnPartsOf, type RequestPart } from "../requests/parts.ts";
import { auditEntries, compactionsOf } from "./compactions.ts";
import { outlookAfter, resetsOf } from "./outlook.ts";

type Sighting = Pick<PinAtTurn, "state" | "keptBy">;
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

const sighting = perEndedSpan((recording, root: Span<"turn">, text): Sighting => {
  const parts = turnPartsOf(recording, root.id);
  if (!parts) return { state: "unknown", keptBy: [] };
  const holds = finderOf(text);
  const held = heldIn(parts, holds);
  if (held) return held;
  if (parts.some(({ item }) => item && isEncryptedSummary(item))) return { state: "unknown", keptBy: [] };
  const wasSaid = historyOf(recording, root.id).some((message) => holds(fullTextOf(message)));
  return { state: wasSaid ? "gone" : "not-yet-said", keptBy: [] };
});

/** The reset, or else the last compaction, that dropped a text after the entry `from` and up to the entry `to`. */
function lossBetween(
  recording: Recording,
  holds: Holds,
  { from, to, leavesThread }: { from: number; to: number; leavesThread: boolean },
): Loss | undefined {
  const reset = resetsOf(recording).find(({ id }) => id > from && id <= to);
  if (reset && from > 0) {
    const turn = recording.spans({ kinds: ["turn"] }).findLast(({ id }) => id < reset.id)?.turn;
    return { goneSince: `${reset.name} after turn ${turn}`, lostBy: "input" };
  }
  const last = compactionsOf(recording)
    .filter(({ rootId }) => rootId > from && rootId <= to)
    .flatMap(({ audits, trigger, turn }) =>
      audits.map((audit) => ({ ...audit, when: `${trigger === "manual" ? "after" : "at"} turn ${turn}` })),
    )
    // What Codex did to a thread that was then left behind cannot be the cause.
    .filter(({ backend }) => backend === "engine" || !leavesThread)
    .findLast(({ spanId }) => {
      const entries = auditEntries(recording, spanId) ?? [];
      return entries.some(({ item }) => holds(item.text)) && !entries.some(({ after }) => after && holds(after.text));
    });
  if (last?.backend === "engine") return { goneSince: `the engine's compaction ${last.when}`, lostBy: "engine" };
  return last && { goneSince: `Codex's compaction ${last.when}`, lostBy: "codex" };
}

/** Names what lost a text between the last request that had it and that of `root`. */
const causeOfLoss = perEndedSpan((recording, root: Span<"turn">, key): Loss => {
  const { text, lastSeenId } = JSON.parse(key) as { text: string; lastSeenId: number };
  const holds = finderOf(text);
  const leavesThread = projectionOf(recording, root.id)?.newThread !== undefined;
  const loss = lossBetween(recording, holds, { from: lastSeenId, to: root.id, leavesThread });
  if (loss) return loss;

  const has = (messages: AgentMessage[] = []): boolean => messages.some((message) => holds(fullTextOf(message)));
  if (!has(historyOf(recording, root.id)))
    return { goneSince: `the transcript that turn ${root.turn} read`, lostBy: "input" };
  return has(assemblyOf(recording, root.id)?.messages)
    ? { goneSince: `project in turn ${root.turn}`, lostBy: "projection" }
    : { goneSince: `assemble in turn ${root.turn}`, lostBy: "engine" };
});

/** Where a text stands after the newest turn, `root`, if a compaction or a reset has followed it. */
function forecast(recording: Recording, root: Span<"turn">, text: string, trail: PinAtTurn[]): PinAtTurn | undefined {
  const reset = resetsOf(recording).find(({ id }) => id > root.id);
  const compaction = recording.spans({ kinds: ["compaction"] }).findLast(({ id, endedAt }) => id > root.id && endedAt);
  const outlook = compaction && !reset ? outlookAfter(recording, compaction) : undefined;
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

  if (state === "gone") return { ...basis, state, goneSince, lostBy };
  const transcript = [...historyOf(recording, root.id), ...mirroredOf(recording, root.id)];
  const wasSaid = trail.some((at) => at.keptBy.length > 0) || transcript.some((message) => holds(fullTextOf(message)));
  if (!wasSaid) return { ...basis, state: "not-yet-said" };
  if (outlook?.opaque) return { ...basis, state: "unknown" };
  const loss = lossBetween(recording, holds, {
    from: root.id,
    to: Infinity,
    leavesThread: outlook?.leavesThread ?? true,
  });
  return { ...basis, state: "gone", goneSince: `the compaction after turn ${turn}`, ...loss };
}

/** Follows each pinned text through the captured requests, and on to the next where something has changed that. */
export function pinTrails(recording: Recording, { pins }: { pins: string[] }): PinTrail[] {
  if (pins.length === 0) return [];
  const { index } = recording;
  if (index) return pins.map((text) => ({ text, turns: index.trail(text) }));
  const roots = recording.spans({ kinds: ["turn"] }).filter(({ endedAt }) => endedAt !== null);
  const newest = roots.at(-1);
  return pins.map((text) => {
    let lastSeenId = 0;
    let loss: Loss | undefined;
    const turns = roots.map((root): PinAtTurn => {
      const { state, keptBy } = sighting(recording, root, text);
      const turn = root.turn ?? 0;
      if (keptBy.length > 0) [lastSeenId, loss] = [root.id, undefined];
      if (state !== "gone" && !(state === "not-yet-said" && lastSeenId > 0)) return { turn, state, keptBy };
      loss ??= causeOfLoss(recording, root, JSON.stringify({ text, lastSeenId }));
      return { turn, state: "gone", keptBy, ...loss };
    });
    const next = newest && forecast(recording, newest, text, turns);
    return { text, turns: next ? [...turns, next] : turns };
  });
}
