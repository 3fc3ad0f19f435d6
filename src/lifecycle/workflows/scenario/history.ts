import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Session } from "../../runtime/session/session.ts";
import { Mirror } from "../../runtime/store/mirror.ts";

/** Gives a new session a past: some messages, or those of a file. */
export async function startFrom(session: Session, history: string | AgentMessage[]): Promise<void> {
  if (typeof history === "string") return session.importHistory(history);
  if (history.length === 0) return;
  const { dir, workspace } = session.store;
  const file = join(dir, "history.jsonl");
  await new Mirror(file, "history", workspace).appendMessages(history);
  await session.importHistory(file).finally(() => rm(file));
}
