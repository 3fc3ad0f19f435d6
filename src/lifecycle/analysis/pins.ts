import { fullTextOf, type AgentMessage } from "../engine/messages.ts";
import { isEncryptedSummary } from "../harness/responses.ts";
import type { Recording } from "../recording/recording.ts";
import type { Span } from "../recording/spans.ts";
import { auditEntries, compactionsOf } from "./compactions.ts";
import type { Blame } from "./findings/finding.ts";
import { perEndedSpan } from "./memo.ts";
import { finderOf } from "./presence.ts";
import { turnPartsOf } from "./request.ts";
import type { Source } from "./sources.ts";
import { assemblyOf, historyOf, projectionOf } from "./turn.ts";

/** `unknown`: no request was captured, or the text could be inside an encrypted summary. */
export type PinState = "not-yet-said" | "present" | "summary" | "gone" | "unknown";

export interface PinAtTurn {
  turn: number;
  state: PinState;
  /** The layers of the request that hold it. */
  keptBy: Source[];
  /** The step that lost it, while it is gone. */
  goneSince?: string;
  lostBy?: Blame;
}

type Loss = Required<Pick<PinAtTurn, "goneSince" | "lostBy">>;

export interface PinTrail {
  text: string;
  turns: PinAtTurn[];
}

const sighting = perEndedSpan((recording, root: Span<"turn">, text): Pick<PinAtTurn, "state" | "keptBy"> => {
  const parts = turnPartsOf(recording, root.id);
  if (!parts) return { state: "unknown", keptBy: [] };
  const holds = finderOf(text);
  const keptBy = [...new Set(parts.filter((part) => holds(part.text)).map(({ source }) => source))];
  if (keptBy.length > 0)
    return { state: keptBy.every((source) => source.endsWith("summary")) ? "summary" : "present", keptBy };
  if (parts.some(({ item }) => item && isEncryptedSummary(item))) return { state: "unknown", keptBy };
  return {
    state: historyOf(recording, root.id).some((message) => holds(fullTextOf(message))) ? "gone" : "not-yet-said",
    keptBy,
  };
});

/** Names what lost a text between the last request that had it and that of `root`. */
const causeOfLoss = perEndedSpan((recording, root: Span<"turn">, key): Loss => {
  const { text, lastSeenId } = JSON.parse(key) as { text: string; lastSeenId: number };
  const holds = finderOf(text);
  const projection = projectionOf(recording, root.id);
  const causes = compactionsOf(recording)
    .filter(({ rootId }) => rootId > lastSeenId && rootId <= root.id)
    .flatMap(({ audits, trigger, turn }) =>
      audits.map((audit) => ({ ...audit, when: `${trigger === "manual" ? "after" : "at"} turn ${turn}` })),
    )
    // What Codex did to a thread that was then left behind cannot be the cause.
    .filter(({ backend }) => backend === "engine" || projection?.newThread === undefined)
    .filter(({ spanId }) => {
      const entries = auditEntries(recording, spanId) ?? [];
      return entries.some(({ item }) => holds(item.text)) && !entries.some(({ after }) => after && holds(after.text));
    });
  const last = causes.at(-1);
  if (last?.backend === "engine") return { goneSince: `the engine's compaction ${last.when}`, lostBy: "engine" };
  if (last) return { goneSince: `Codex's compaction ${last.when}`, lostBy: "codex" };

  const has = (messages: AgentMessage[] = []): boolean => messages.some((message) => holds(fullTextOf(message)));
  if (!has(historyOf(recording, root.id)))
    return { goneSince: `the transcript that turn ${root.turn} read`, lostBy: "input" };
  return has(assemblyOf(recording, root.id)?.messages)
    ? { goneSince: `project in turn ${root.turn}`, lostBy: "projection" }
    : { goneSince: `assemble in turn ${root.turn}`, lostBy: "engine" };
});

/** Follows each pinned text through the captured requests. */
export function pinTrails(recording: Recording, { pins }: { pins: string[] }): PinTrail[] {
  if (pins.length === 0) return [];
  const { index } = recording;
  if (index) return pins.map((text) => ({ text, turns: index.trail(text) }));
  const roots = recording.spans({ kinds: ["turn"] }).filter(({ endedAt }) => endedAt !== null);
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
    return { text, turns };
  });
}
