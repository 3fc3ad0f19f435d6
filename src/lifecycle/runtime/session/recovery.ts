import { userMessageOf } from "../../domain/engine/messages.ts";
import { STOPPED } from "../../domain/spans.ts";
import type { Message } from "../../domain/turn/chat.ts";
import { transcriptOf } from "../turn/mirror-turn.ts";
import type { Session } from "./session.ts";

/** Messages are taken in order, so whatever came before one that arrived has been dealt with too. */
function notAmong(arrived: (number | undefined)[], messages: Message[]): Message[] {
  const known = new Set(arrived);
  return messages.slice(messages.findLastIndex(({ sentAt }) => known.has(sentAt)) + 1);
}

/**
 * Gives the transcript and the recording each message that they lack because Turnscope stopped, as a turn that did
 * not finish. None is sent again: the user may no longer want what it asks for. A crash in here is recovered alike.
 */
export async function recover(session: Session, messages: Message[]): Promise<void> {
  const { store, runner } = session;
  const ending = transcriptOf(store.setup, { status: "interrupted", error: STOPPED, messages: [] });
  const mirrored = (await store.mirror.messages()).map(({ role, timestamp }) =>
    role === "user" ? timestamp : undefined,
  );

  for (const { text, images, sentAt } of notAmong(mirrored, messages)) {
    await store.mirror.appendMessages([userMessageOf(text, images, sentAt), ...ending]);
  }
  for (const message of notAmong(await session.query("sentTimes", undefined), messages)) runner.noteUnrun(message);
  // Whether the thread got them is unknown. A supervised chat has no other thread to go to.
  if (!store.state.supervised) await store.bind({ unusable: "Turnscope stopped during a turn" });
}
