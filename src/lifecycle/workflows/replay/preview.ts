import { existsSync } from "node:fs";
import { cp, stat } from "node:fs/promises";
import type { SessionManager } from "../../runtime/session/manager.ts";
import type { Session } from "../../runtime/session/session.ts";
import { InputError, messageOf } from "../../support/errors.ts";

/** A session that has a copy of the transcript and of the engine's state. */
export function disposableCopyOf(manager: SessionManager, session: Session): Promise<Session> {
  return session.enqueue("Preview", async (signal) => {
    await session.runner.quiet(signal);
    const { store } = session;
    const made = await manager.create({
      ...store.state,
      setup: { ...store.setup, workspace: store.workspace },
      disposable: true,
    });
    const filter = async (path: string): Promise<boolean> => !(await stat(path).catch(() => undefined))?.isSocket();
    if (existsSync(store.enginesDir)) await cp(store.enginesDir, made.store.enginesDir, { recursive: true, filter });
    if (store.mirror.exists) await cp(store.mirror.file, made.store.mirror.file);
    return made;
  });
}

/** Runs a draft as far as its prompt. Nothing is sent. The caller reads the copy's recording and deletes it. */
export async function previewIn(
  manager: SessionManager,
  copy: Session,
  draft: string,
): Promise<{ sessionId: string; rootId: number }> {
  try {
    const { spanId } = await copy.submit(draft, { dryRun: true, is: "message" });
    copy.runner.plugins.require(({ isEngine }) => isEngine);
    return { sessionId: copy.id, rootId: spanId };
  } catch (error) {
    await manager.delete(copy.id);
    throw new InputError(`There is no preview. ${messageOf(error)}`);
  } finally {
    await manager.closeSession(copy.id);
  }
}
