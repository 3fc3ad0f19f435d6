import type { Utterance } from "../../../domain/gateway.ts";
import { setting, settingTo } from "../../../domain/settings/gateway-settings.ts";
import { wordsIn } from "../../../domain/turn/origin.ts";
import { firstWhere, head } from "../../../support/basics.ts";
import { derived } from "../../../support/derived.ts";
import { Conversation, numberOf, threadIdOf, type Turn } from "../../conversation/conversation.ts";
import { resetsIn } from "../../conversation/resets.ts";
import { kindOf } from "../../conversation/turn-kind.ts";
import { cutsOf } from "../../findings/cuts.ts";
import type { Hit } from "../../findings/finding.ts";
import { Phrase, sentencesOf } from "../../findings/phrases.ts";
import { contextOf } from "../../held/evidence.ts";
import { lossIn } from "../../held/losses.ts";
/** How many turns back something can have been said, and still be looked for. */
const REMEMBERED_TURNS = 150;
/** After a reset, a conversation that was cut off goes on at once. */
export const TURNS_AFTER_ARCHIVE = 3;
const ASKED_FOR_RESET = /^\/(?:new|reset)\b|^A new session was started via/;

/** A sentence of a person's or of the agent's. Without a turn, it is from the session that a reset archived. */
export interface Statement {
  phrase: Phrase;
  role: Utterance["role"];
  turn?: Turn;
}

const statementsOf = (role: Statement["role"], text: string, turn?: Turn): Statement[] =>
  sentencesOf(role === "user" ? wordsIn(text) : text).map((phrase) => ({ phrase, role, turn }));

export const promptOf = derived((turn: Turn): Statement[] =>
  kindOf(turn) === "chat" ? statementsOf("user", turn.root.input.prompt, turn) : [],
);
export const replyOf = derived((turn: Turn): Statement[] =>
  statementsOf("assistant", turn.root.output?.reply ?? "", turn),
);

const archivedBefore = derived((first: Turn): Statement[] => {
  const { conversation, root } = first;
  const said = ASKED_FOR_RESET.test(root.input.prompt) ? [] : conversation.source.around?.saidBefore?.(root.startedAt);
  return (said ?? []).flatMap(({ role, text }) => statementsOf(role, text));
});

/** Back to the last fresh start that a person asked for, since what came before that was given up. */
export function turnsBefore(turn: Turn): Turn[] {
  const { conversation } = turn;
  const start = resetsIn(conversation).findLast(({ entry, isAsked }) => isAsked && entry.id < turn.id)?.turn ?? 0;
  return conversation.turns.slice(Math.max(start, numberOf(turn) - 1 - REMEMBERED_TURNS), numberOf(turn) - 1);
}

export function archivedFor(turn: Turn): Statement[] {
  const first = turn.conversation.turn(1);
  return first && numberOf(turn) <= TURNS_AFTER_ARCHIVE ? archivedBefore(first) : [];
}

/** In order, the turns in which a file's context may first have lacked something. */
const lossesIn = derived((conversation: Conversation): number[] => {
  const { turns } = conversation;
  const moves = conversation.has("thread")
    ? turns.filter((turn) => turn.turnBefore && threadIdOf(turn) !== threadIdOf(turn.turnBefore))
    : [];
  const ends = [...cutsOf(conversation), ...resetsIn(conversation)].map(({ turn }) => turn);
  return [...ends, ...moves.map(numberOf)].toSorted((a, b) => a - b);
});

/** Spares most turns of a large file from being read. An engine may drop things in any turn. */
export function followsLoss(turn: Turn, withinTurns: number): boolean {
  if (turn.engine) return true;
  const losses = lossesIn(turn.conversation);
  const last = losses[firstWhere(losses.length, (at) => (losses[at] ?? 0) > numberOf(turn)) - 1];
  return last !== undefined && numberOf(turn) - last <= withinTurns;
}

/** Whether the model surely lacked all of a statement's `marks` until the turn's own prompt or reply said them. */
export function lacked(turn: Turn, marks: string[], { inTurn }: { inTurn: "counts" | "is ignored" }): boolean {
  const context = contextOf(turn);
  const isLacking = (mark: string): boolean => {
    const { state, doubt } = context?.holds(mark) ?? {};
    if (state === "absent") return doubt === undefined;
    const isOnlyNew = state === "present" && context?.holdersOf(mark).every(({ source }) => source === "prompt");
    return inTurn === "is ignored" && isOnlyNew === true && !context?.doubt && !context?.unreadable;
  };
  return marks.length > 0 && marks.every(isLacking);
}

/** What lost a statement, and what would have kept it. */
export function lossOf(
  { turn: said }: Statement,
  mark: string,
  turn: Turn,
): Pick<Hit, "blame" | "fix"> & { cause: string } {
  const between = said ? turnsBefore(turn).filter(({ id }) => id >= said.id) : [];
  const lastHeld = between.findLast((each) => contextOf(each)?.holdersOf(mark)[0]) ?? said;
  const next = lastHeld && (turn.conversation.turn(numberOf(lastHeld) + 1) ?? turn);
  const { goneSince: cause = "the reset that began this session", lostBy = "input" } = next
    ? lossIn(next, mark, lastHeld)
    : {};
  const hasEngine = turn.conversation.source.around?.gateway?.engine ?? (turn.engine && turn.engine.id !== "legacy");
  const longer = hasEngine
    ? "have the engine's summaries keep them"
    : `try a stronger ${setting("agents.defaults.compaction.model")} or a larger ${setting("agents.defaults.compaction.keepRecentTokens")}`;
  const fix = /\breset\b/.test(cause)
    ? `Set ${settingTo("session.reset.mode", "idle")} with ${setting("session.reset.idleMinutes")}, so that a reset waits for a pause.`
    : `Have the agent write such things to MEMORY.md, or ${longer}.`;
  return { cause, blame: lostBy === "engine" && !turn.engine ? "input" : lostBy, fix };
}

export const describeStatement = ({ phrase, role, turn }: Statement): string =>
  `${role === "user" ? "The user" : "The agent"} had said it ${turn ? `in turn ${numberOf(turn)}` : "in the session before"}: “${head(phrase.text, 200)}”`;
