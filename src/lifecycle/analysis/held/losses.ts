import { fullTextOf, type AgentMessage } from "../../domain/engine/messages.ts";
import type { PinAtTurn } from "../../domain/views/pin.ts";
import { finderOf } from "../../domain/views/presence.ts";
import { candidatesIn } from "../../support/lazy-list.ts";
import { auditAt } from "../compactions/audits.ts";
import { compactionsOf } from "../compactions/compactions.ts";
import { numberOf, threadIdOf, type Conversation, type Turn } from "../conversation/conversation.ts";
import { resetsIn } from "../conversation/resets.ts";

// What lost a text that a context no longer holds.

export type Loss = Required<Pick<PinAtTurn, "goneSince" | "lostBy">> & {
  /** The step of the compaction that did it. */
  lostAt?: number;
};

export function isAmong(messages: AgentMessage[], text: string): boolean {
  const holds = finderOf(text);
  return candidatesIn(messages, text).some(([, message]) => holds(fullTextOf(message)));
}

/** What the compaction at a step did with a text. Undefined if it was not given it. */
export function fateAt(
  conversation: Conversation,
  spanId: number,
  text: string,
): "kept" | "summary" | "lost" | undefined {
  const holds = finderOf(text);
  const entries = [...candidatesIn(auditAt(conversation, spanId), text)].map(([, entry]) => entry);
  if (!entries.some(({ fate, item }) => fate !== "added" && holds(item.text))) return undefined;
  const holders = entries.flatMap(({ after }) => (after && holds(after.text) ? after : []));
  return holders.length === 0 ? "lost" : holders.every(({ kind }) => kind === "summary") ? "summary" : "kept";
}

/** The reset, or else the last compaction, that dropped a text after the entry `from` and up to the entry `to`. */
export function lossBetween(
  conversation: Conversation,
  text: string,
  { from, to, leavesThread }: { from: number; to: number; leavesThread: boolean },
): Loss | undefined {
  const reset = resetsIn(conversation).find(({ entry: { id } }) => id > from && id <= to);
  if (reset && from > 0) return { goneSince: `${reset.name} after turn ${reset.turn}`, lostBy: "input" };
  const last = compactionsOf(conversation)
    .filter(({ rootId }) => rootId > from && rootId <= to)
    .flatMap(({ rootId, audits, trigger, turn }) =>
      audits.map((audit) => ({ ...audit, rootId, when: `${trigger === "manual" ? "after" : "at"} turn ${turn}` })),
    )
    // What Codex did to a thread that was then left behind cannot be the cause.
    .filter(({ backend, rootId }) => backend === "engine" || !leavesThread || rootId === to)
    .findLast(({ spanId }) => fateAt(conversation, spanId, text) === "lost");
  if (!last) return undefined;
  const whose = last.backend !== "engine" ? "Codex's" : conversation.has("assembly") ? "the engine's" : "the";
  return {
    goneSince: `${whose} compaction ${last.when}`,
    lostBy: last.backend === "engine" ? "engine" : "codex",
    lostAt: last.spanId,
  };
}

/** Names what lost a text between the last turn that held it, if any did, and `turn`. */
export function lossIn(turn: Turn, text: string, lastHeld: Turn | undefined): Loss {
  const { conversation, assembly } = turn;
  const [number, from] = [numberOf(turn), lastHeld?.id ?? 0];
  const [thread, earlierThread] = [turn, turn.turnBefore].map(threadIdOf);
  const leavesThread = conversation.has("host") ? turn.projection?.newThread !== undefined : thread !== earlierThread;
  const loss = lossBetween(conversation, text, { from, to: turn.id, leavesThread });
  if (loss) return loss;

  const change = conversation
    .ofKind("command")
    .findLast(({ id, root }) => id > from && id < turn.id && root.indexed?.held);
  if (change)
    return { goneSince: `the ${change.root.input.text.toLowerCase()} after turn ${number - 1}`, lostBy: "input" };
  if (isAmong(assembly?.messages ?? [], text)) return { goneSince: `project in turn ${number}`, lostBy: "projection" };
  if (!isAmong(turn.history, text)) {
    // A thread goes on holding what the transcript dropped, so the loss can be from long before.
    const earlier =
      leavesThread &&
      !conversation.has("host") &&
      lossBetween(conversation, text, { from: 0, to: turn.id, leavesThread });
    return earlier || { goneSince: `the transcript that turn ${number} read`, lostBy: "input" };
  }
  if (assembly || conversation.has("host")) return { goneSince: `assemble in turn ${number}`, lostBy: "engine" };
  return lastHeld || leavesThread
    ? { goneSince: `the new thread of turn ${number}`, lostBy: "projection" }
    : { goneSince: "Codex's shortening of a long result", lostBy: "codex" };
}
