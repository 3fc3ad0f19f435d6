import { evidentCommand } from "../domain/turn/commands.ts";
import type { SessionManager } from "../runtime/session/manager.ts";
import { InputError } from "../support/errors.ts";
import { preview } from "../workflows/replay/preview.ts";
import type { Trial, ViewedFile } from "./viewed-file.ts";

/** A turn that went as far as its prompt, in a disposable session. */
export interface Preview {
  sessionId: string;
  rootId: number;
}

/** What an engine would assemble. A preview's session is kept for reading until the next of its kind replaces it. */
export class Previews {
  readonly #manager: SessionManager;
  readonly #viewedFile: ViewedFile;
  #lastOfDraft?: string;
  #lastOfFile?: string;

  constructor(manager: SessionManager, viewedFile: ViewedFile) {
    this.#manager = manager;
    this.#viewedFile = viewedFile;
  }

  async ofDraft(sessionId: string, draft: string): Promise<Preview> {
    const made = await preview(this.#manager, await this.#manager.open(sessionId), draft);
    if (this.#lastOfDraft) await this.#manager.delete(this.#lastOfDraft);
    this.#lastOfDraft = made.sessionId;
    return made;
  }

  async discard(): Promise<void> {
    for (const id of [this.#lastOfDraft, this.#lastOfFile]) if (id) await this.#manager.delete(id);
  }

  async ofFile(trial: Trial, prompt: string): Promise<Preview> {
    if (evidentCommand(prompt)) throw new InputError("A command assembles nothing. Type a message as the next prompt.");
    if (this.#lastOfFile) await this.#manager.delete(this.#lastOfFile);
    this.#lastOfFile = undefined;
    const session = await this.#viewedFile.startSession(trial, true);
    this.#lastOfFile = session.id;
    try {
      return { sessionId: session.id, rootId: (await session.submit(prompt, { dryRun: true, is: "message" })).spanId };
    } finally {
      await this.#manager.closeSession(session.id);
    }
  }
}
