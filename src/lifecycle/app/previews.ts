import { isFileId } from "../analysis/worker/open-files.ts";
import type { Setup } from "../domain/settings/setup.ts";
import { evidentCommand } from "../domain/turn/commands.ts";
import { SessionManager } from "../runtime/session/manager.ts";
import { Session } from "../runtime/session/session.ts";
import { InputError } from "../support/errors.ts";
import { disposableCopyOf, previewIn } from "../workflows/replay/preview.ts";
import { replay } from "../workflows/replay/replay.ts";
import { ViewedFile } from "./viewed-file.ts";
/** Where to go on from, with what set-up, and what to say next. */
export interface Departure {
  /** Of a stored session, or of the open file. */
  sessionId: string;
  /** In a file, the entry that the history ends before. In a session, the turn that it ends with. By default all. */
  at?: number;
  change: Partial<Setup>;
  prompt: string;
}

/** A turn that went as far as its prompt, in a disposable session. */
export interface Preview {
  sessionId: string;
  rootId: number;
}

/** What an engine would assemble. A preview's session is kept for reading until the next replaces it. */
export class Previews {
  readonly #manager: SessionManager;
  readonly #viewedFile: ViewedFile;
  #lastId?: string;

  constructor(manager: SessionManager, viewedFile: ViewedFile) {
    this.#manager = manager;
    this.#viewedFile = viewedFile;
  }

  async of(departure: Departure): Promise<Preview> {
    const { sessionId, at, change, prompt } = departure;
    if (evidentCommand(prompt))
      throw new InputError("A command sends nothing to the model, so there is nothing to preview");
    const copy = isFileId(sessionId)
      ? await this.#viewedFile.startSession({ before: at, change }, true)
      : await this.#copyOf(await this.#manager.open(sessionId), departure);
    const made = await previewIn(this.#manager, copy, prompt);
    await this.discard();
    this.#lastId = made.sessionId;
    return made;
  }

  async discard(): Promise<void> {
    const id = this.#lastId;
    this.#lastId = undefined;
    if (id) await this.#manager.delete(id);
  }

  /** As it is now, a session can be copied with its engine's state. From any other point or set-up it is replayed. */
  async #copyOf(session: Session, { at, change }: Departure): Promise<Session> {
    if (at === undefined && Object.keys(change).length === 0) return disposableCopyOf(this.#manager, session);
    const { branch, done } = await replay(this.#manager, session, at, change, { disposable: true });
    await done;
    return branch;
  }
}
