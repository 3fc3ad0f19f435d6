import { basename } from "node:path";
import type { ShownFile } from "../lifecycle/analysis/worker/open-files.ts";
import type { Preferences } from "../lifecycle/app/preferences.ts";
import type { Setup } from "../lifecycle/domain/settings/setup.ts";
import type { FileRequest, HistoryPoint } from "../lifecycle/formats/index/status.ts";
import type { SessionManager } from "../lifecycle/runtime/session/manager.ts";
import type { SessionStatus } from "../lifecycle/runtime/session/session.ts";
import { InputError } from "../lifecycle/support/errors.ts";

const RECENT_FILES = 10;

/** The window's files. One is open at a time, since an index can be large; the others are remembered. */
export class FileShelf {
  /** Settings from the command line, which an engine is tried with. */
  flags: Partial<Setup> = {};
  readonly #host: SessionManager;
  readonly #preferences: Preferences;
  readonly #onChange: () => void;
  #open?: { id: string; request: FileRequest };
  #opening?: { name: string; abort: AbortController };

  constructor(host: SessionManager, preferences: Preferences, onChange: () => void) {
    this.#host = host;
    this.#preferences = preferences;
    this.#onChange = onChange;
  }

  get file(): ShownFile | undefined {
    return this.#open && this.#host.files.get(this.#open.id);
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
    const idle = { queue: [], requests: [], streamedText: "", commands: [], plugins: [] };
    return file && { id: file.id, title: file.title, pins: file.pins, setup: this.setup, ...idle };
  }

  pointAt(before: number | undefined): HistoryPoint {
    if (!this.file) throw new InputError("No file is open");
    const { path, session, pairedWith } = this.file;
    return { path, session, pairedWith, before };
  }

  /** Resolves with the file's id or, if the user cancelled, with nothing. What was open stays until this is. */
  async open(request: FileRequest): Promise<string | undefined> {
    const { id: openId, path, session, pairedWith } = this.file ?? {};
    const isSameSession = request.session === session || request.session === this.#open?.request.session;
    if (path === request.path && pairedWith === request.pairedWith && isSameSession) return openId;

    this.cancel();
    const opening = (this.#opening = { name: basename(request.path), abort: new AbortController() });
    this.#onChange();
    try {
      const { id, title } = await this.#host.files.open(request, opening.abort.signal);
      const previous = this.#open;
      this.#open = { id, request };
      if (previous) void this.#host.files.close(previous.id);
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

  /** Takes a file off the list. The file itself stays as it is. */
  async close(path: string): Promise<void> {
    const open = this.#open?.request.path === path ? this.#open : undefined;
    if (open) this.#open = undefined;
    await this.#preferences.update({
      recentFiles: this.#preferences.values.recentFiles.filter((each) => each.path !== path),
    });
    if (open) await this.#host.files.close(open.id);
  }
}
