import { fullTextOf } from "../../domain/engine/messages.ts";
import { UNTOLD } from "../../domain/held.ts";
import { EVIDENCE, type PinAtTurn } from "../../domain/views/pin.ts";
import { finderOf } from "../../domain/views/presence.ts";
import { MASK } from "../../support/credentials.ts";
import { derivedByKey } from "../../support/derived.ts";
import { candidatesIn } from "../../support/lazy-list.ts";
import { mask } from "../../support/secrets.ts";
import { withoutUndefined } from "../../support/values.ts";
import { numberOf, type Conversation, type Turn } from "../conversation/conversation.ts";
import type { Sighting } from "./context.ts";
import { contextOf, whyBlank } from "./evidence.ts";
import { forecastAfter } from "./forecast.ts";
import { fateAt, isAmong, lossBetween, lossIn, type Loss } from "./losses.ts";

export interface PinTrail {
  text: string;
  turns: PinAtTurn[];
}

export type TrailStop = PinAtTurn & Partial<Loss>;
type Seen = (Sighting | (Pick<PinAtTurn, "keptBy" | "doubt"> & { state: "not-sent" })) &
  Pick<PinAtTurn, "evidence" | "inferredFrom">;

const MASKED = "It may be one of the credentials that were masked before they were stored";

export const isHeld = ({ state }: { state: string }): boolean => state === "present" || state === "summary";

/** Whether a text has the shape of a credential, or was said in the place of one. */
function isCredential(conversation: Conversation, text: string): boolean {
  const holds = finderOf(text);
  const isHiddenIn = ({ said }: Turn): boolean =>
    candidatesIn(said, text).some(([, message]) => holds(fullTextOf(message)) && !holds(mask(fullTextOf(message))));
  return mask(text) !== text || (conversation.source.unmasked !== undefined && conversation.turns.some(isHiddenIn));
}

const sighting = derivedByKey((turn: Turn, text: string): Seen => {
  const context = contextOf(turn);
  if (context) {
    const { evidence } = context;
    return { ...context.holds(text), evidence, inferredFrom: evidence === "captured" ? undefined : EVIDENCE[evidence] };
  }
  const wasSent = !["not sent", "no reply"].includes(whyBlank(turn));
  return wasSent
    ? { state: "unknown", keptBy: [], doubt: "No request was captured" }
    : { state: "not-sent", keptBy: [] };
});

/** Whether the conversation had a text by a turn's last request, though that request may lack it. */
const hadBy = derivedByKey((turn: Turn, text: string): boolean => {
  const { conversation, turnBefore } = turn;
  // Only our own sessions can begin with a history that no turn said.
  const earlier = conversation.has("host") ? turn.history : (turnBefore?.said ?? []);
  return (
    isAmong(earlier, text) ||
    turn.steps("native-compaction", "compact").some(({ id }) => fateAt(conversation, id, text) === "lost")
  );
});

const lossOf = derivedByKey((turn: Turn, _key: string, text: string, lastHeld: Turn | undefined) =>
  lossIn(turn, text, lastHeld),
);

/** Where a text stands after the newest turn, if a compaction or a reset has followed that. */
function forecast(turn: Turn, text: string, latest: TrailStop, wasSaid: boolean): TrailStop | undefined {
  const { context, basis, leavesThread, lacksInstructions } = forecastAfter(turn) ?? {};
  if (!context) return undefined;
  const known = { turn: numberOf(turn), evidence: context.evidence, inferredFrom: basis, upcoming: true as const };
  const { state, ...seen } = context.holds(text);
  if (lacksInstructions && latest.keptBy.includes("runtime"))
    return { ...known, state: "present", keptBy: ["runtime"], file: latest.file };
  if (state !== "absent") return { ...known, state, ...seen };

  const { goneSince, lostBy, lostAt, isMasked } = latest;
  if (latest.state === "gone") return { ...known, state: "gone", keptBy: [], goneSince, lostBy, lostAt };
  if (isMasked) return { ...known, state: "unknown", keptBy: [], doubt: MASKED, isMasked };
  if (!wasSaid && !isAmong(turn.said, text)) return { ...known, state: "not-yet-said", keptBy: [] };
  // What an engine or a plugin will add to the instructions is its own affair.
  const doubt = lacksInstructions && latest.keptBy.includes("addition") ? UNTOLD : seen.doubt;
  if (doubt) return { ...known, state: "unknown", keptBy: [], doubt };
  const loss = lossBetween(turn.conversation, text, {
    from: turn.id,
    to: Infinity,
    leavesThread: leavesThread ?? true,
  });
  return {
    ...known,
    state: "gone",
    keptBy: [],
    goneSince: `what followed turn ${known.turn}`,
    lostBy: "input",
    ...loss,
  };
}

/**
 * Follows a text through each turn's context, and on to the next where something has changed that. `earlierLoss` is
 * for a text that was lost before the conversation began.
 */
export function follow(conversation: Conversation, text: string, earlierLoss?: Loss): TrailStop[] {
  const ended = conversation.turns.filter(({ isRunning }) => !isRunning);
  const mayBeMasked = isCredential(conversation, text);
  let [wasSaid, hasMasks] = [earlierLoss !== undefined, false];
  let [lastHeld, loss]: [Turn?, Loss?] = [undefined, earlierLoss];

  function stopAt(turn: Turn): TrailStop {
    const { state, ...seen } = { turn: numberOf(turn), ...sighting(turn, text) };
    wasSaid ||= isHeld({ state }) || hadBy(turn, text);
    if (isHeld({ state })) [lastHeld, loss] = [turn, undefined];
    if (state !== "absent") return { state, ...seen };
    hasMasks ||= mayBeMasked && (sighting(turn, MASK).state !== "absent" || hadBy(turn, MASK));
    if (hasMasks) return { ...seen, state: "unknown", doubt: MASKED, isMasked: true };
    if (!wasSaid) return { ...seen, state: "not-yet-said", doubt: undefined };
    if (seen.doubt) return { ...seen, state: "unknown" };
    loss ??= lossOf(turn, `${lastHeld?.id} ${text}`, text, lastHeld);
    return { ...seen, state: "gone", ...loss };
  }

  const stops = ended.map(stopAt);
  const [newest, latest] = [ended.at(-1), stops.findLast(({ state }) => state !== "not-sent") ?? stops.at(-1)];
  const next = newest && latest && forecast(newest, text, latest, wasSaid);
  return (next ? [...stops, next] : stops).map(withoutUndefined);
}

export const trailOf = derivedByKey((conversation: Conversation, text: string) => follow(conversation, text));

export function pinTrails(conversation: Conversation, { pins }: { pins: string[] }): PinTrail[] {
  return pins.map((text) => ({ text, turns: trailOf(conversation.unmasked, text) }));
}
