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
 * not finish. None is sent again, and no command is run: the user may no longer want what it asks for.
 * A crash in here is recovered alike.
 */
export async function recover(session: Session, unfinished: Message[]): Promise<void> {
  const { store, runner } = session;
  const messages = unfinished.filter(({ isCommand }) => !isCommand);
  const ending = transcriptOf(store.setup, { status: "interrupted", error: STOPPED, messages: [] });
  const mirrored = (await store.mirror.messages()).map(({ role, timestamp }) =>
    role === "user" ? timestamp : undefined,
  );

  for (const { text, images, sentAt } of notAmong(mirrored, messages)) {
    await store.mirror.appendMessages([userMessageOf(text, images, sentAt), ...ending]);
  }
  const recorded = await session.query("sentTimes", undefined);
  const unrun = new Set(notAmong(recorded, messages));
  for (const each of unfinished)
    if (each.isCommand ? !recorded.includes(each.sentAt) : unrun.has(each)) runner.noteUnrun(each);
  // Whether the thread got them is unknown. A supervised chat has no other thread to go to.
  if (messages.length > 0 && !store.state.supervised) await store.bind({ unusable: "Turnscope stopped during a turn" });
}
