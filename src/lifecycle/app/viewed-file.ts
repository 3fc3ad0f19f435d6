import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ShownFile } from "../analysis/worker/open-files.ts";
import type { Setup } from "../domain/settings/setup.ts";
import type { FileRequest, HistoryPoint } from "../formats/index/status.ts";
import type { SessionManager } from "../runtime/session/manager.ts";
import type { Session, SessionStatus } from "../runtime/session/session.ts";
import { InputError } from "../support/errors.ts";
import type { Preferences } from "./preferences.ts";

const RECENT_FILES = 10;

/** A session's set-up, and its history: the file's up to the entry `before`, or all of it. */
interface Start {
  before?: number;
  change: Partial<Setup>;
}

/** The file on show. One is open at a time, since an index can be large; the others are remembered. */
export class ViewedFile {
  /** Settings from the command line, which a session from this file starts with. */
  flags: Partial<Setup> = {};
  readonly #manager: SessionManager;
  readonly #preferences: Preferences;
  readonly #onChange: () => void;
  #open?: { id: string; request: FileRequest };
  #opening?: { name: string; abort: AbortController };

  constructor(manager: SessionManager, preferences: Preferences, onChange: () => void) {
    this.#manager = manager;
    this.#preferences = preferences;
    this.#onChange = onChange;
  }

  get file(): ShownFile | undefined {
    return this.#open && this.#manager.files.get(this.#open.id);
  }

  /** The name of a file that is being unpacked or copied. */
  get opening(): string | undefined {
    return this.#opening?.name;
  }

  get setup(): Setup {
    return { ...this.#preferences.values.setup, ...this.flags };
  }

  /** The open file as the panes see a session: one in which nothing runs. */
  get status(): SessionStatus | undefined {
    const { file } = this;
    const idle = { host: "spec" as const, queue: [], requests: [], streamedText: "", commands: [], plugins: [] };
    return file && { id: file.id, title: file.title, pins: file.pins, setup: this.setup, ...idle };
  }

  pointAt(before: number | undefined): HistoryPoint {
    if (!this.file) throw new InputError("No file is open");
    const { path, session, pairedWith } = this.file;
    return { path, session, pairedWith, before };
  }

  startSession({ before, change }: Start, disposable?: true): Promise<Session> {
    const initial = { title: `From ${this.file?.title}`, pins: this.file?.pins ?? [], disposable };
    return this.#manager.start({ ...initial, setup: { ...this.setup, ...change } }, this.pointAt(before));
  }

  /** Resolves with the file's id or, if the user cancelled, with nothing. What was open stays until this is. */
  async open(request: FileRequest): Promise<string | undefined> {
    const { id: openId, path, session, pairedWith } = this.file ?? {};
    const isSameSession = request.session === session || request.session === this.#open?.request.session;
    if (path === request.path && isDeepStrictEqual(pairedWith, request.pairedWith) && isSameSession) return openId;

    this.cancel();
    const opening = (this.#opening = { name: basename(request.path), abort: new AbortController() });
    this.#onChange();
    try {
      const { id, title } = await this.#manager.files.open(request, opening.abort.signal);
      const previous = this.#open;
      this.#open = { id, request };
      if (previous) void this.#manager.files.close(previous.id);
      const others = this.#preferences.values.recentFiles.filter((each) => each.path !== request.path);
      void this.#preferences.update({ recentFiles: [{ ...request, title }, ...others].slice(0, RECENT_FILES) });
      return id;
    } catch (error) {
      if (opening.abort.signal.aborted) return undefined;
      throw error;
    } finally {
      if (this.#opening === opening) this.#opening = undefined;
      this.#onChange();
    }
  }

  cancel(): void {
    this.#opening?.abort.abort();
  }

  /** For a page that goes. Its file stays on the list. */
  async leave(): Promise<void> {
    this.cancel();
    if (this.#open) await this.#manager.files.close(this.#open.id);
  }

  /** Takes a file off the list. The file itself stays as it is. */
  async close(path: string): Promise<void> {
    const open = this.#open?.request.path === path ? this.#open : undefined;
    if (open) this.#open = undefined;
    await this.#preferences.update({
      recentFiles: this.#preferences.values.recentFiles.filter((each) => each.path !== path),
    });
    if (open) await this.#manager.files.close(open.id);
  }
}
