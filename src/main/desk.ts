import type { Worker } from "node:worker_threads";
import { isFileId } from "../lifecycle/analysis/worker/open-files.ts";
import type { Preferences } from "../lifecycle/app/preferences.ts";
import type { Breakpoint } from "../lifecycle/domain/settings/choices.ts";
import { DEFAULT_SETUP, type Setup } from "../lifecycle/domain/settings/setup.ts";
import type { FileRequest } from "../lifecycle/formats/index/status.ts";
import { SessionManager } from "../lifecycle/runtime/session/manager.ts";
import type { Session } from "../lifecycle/runtime/session/session.ts";
import type { SessionListing } from "../lifecycle/runtime/store/store.ts";
import { messageOf } from "../lifecycle/support/errors.ts";
import { bundledScenario } from "../lifecycle/workflows/scenario/bundled.ts";
import { playScenario } from "../lifecycle/workflows/scenario/play.ts";
import type { DeskState } from "../preload/calls/sessions.ts";
import { FileShelf } from "./file-shelf.ts";
import { Trust } from "./trust.ts";

/** What the command line asked the window to open. */
export interface OpenRequest {
  setup?: Partial<Setup>;
  sessionId?: string;
  from?: string;
  file?: FileRequest;
}

/** The window's side of the host: which session or file is on show, and which sessions are kept running. */
export class Desk {
  readonly host: SessionManager;
  readonly preferences: Preferences;
  readonly trust: Trust;
  readonly shelf: FileShelf;
  /** One set for all sessions, so that a change applies to a turn that is already running. */
  readonly breakpoints = new Set<Breakpoint>();
  readonly onChange: () => void;
  readonly #shown = new Set<Session>();
  #listings: SessionListing[] = [];
  #currentId?: string;
  #problem?: string;
  #longJobs = 0;

  constructor(home: string, preferences: Preferences, worker: Worker, onChange: () => void) {
    this.preferences = preferences;
    this.onChange = onChange;
    this.trust = new Trust(preferences, onChange);
    this.host = new SessionManager(
      home,
      { onChange, draws: true, watchPlugins: true, confirmPlugin: (plugin) => this.trust.confirm(plugin) },
      worker,
    );
    this.shelf = new FileShelf(this.host, preferences, onChange);
  }

  async state(): Promise<Omit<DeskState, "comparing">> {
    const id = this.#currentId;
    const showsFile = id !== undefined && isFileId(id);
    const opening = id === undefined || showsFile ? undefined : this.host.open(id);
    const current = showsFile ? this.shelf.status : (await opening?.catch(() => undefined))?.status;
    const sessions = this.#listings.map((listing) =>
      listing.id === current?.id ? { ...listing, title: current.title } : listing,
    );
    return {
      sessions,
      current,
      file: showsFile ? this.shelf.file : undefined,
      opening: this.shelf.opening,
      recentFiles: this.preferences.values.recentFiles,
      layouts: this.preferences.values.layouts,
      problem: this.#problem,
      breakpoints: [...this.breakpoints],
      untrusted: this.trust.pending,
    };
  }

  /** Opens what was asked for, else the last session, else the demo. */
  launch({ setup = {}, sessionId, from, file }: OpenRequest): Promise<void> {
    const { lastSessionId } = this.preferences.values;
    const hasFlags = Object.keys(setup).length > 0;
    return this.reporting(async () => {
      const listings = this.host.list();
      this.#listings = listings.filter(({ disposable }) => !disposable);
      for (const { id, disposable } of listings) if (disposable) void this.host.delete(id).catch(() => undefined);
      if (file) this.shelf.flags = setup;
      if (file) await this.openFile(file);
      else if (sessionId && hasFlags) await (await this.select(sessionId)).configure(setup);
      else if (sessionId) await this.select(sessionId);
      else if (from || hasFlags) await this.startSession(setup, from);
      else if (lastSessionId === undefined) await this.runDemo();
      else await this.#showLastSession();
    });
  }

  /** For work that the page did not ask for, and so would not hear the failure of. */
  async reporting(work: () => Promise<unknown>): Promise<void> {
    this.#problem = undefined;
    await work().catch((error: unknown) => (this.#problem = messageOf(error)));
    this.onChange();
  }

  async openFile(request: FileRequest): Promise<void> {
    const id = await this.shelf.open(request);
    if (id === undefined) return;
    [this.#currentId, this.#problem] = [id, undefined];
    this.onChange();
    void this.#closeIdleSessions();
  }

  async closeFile(path: string): Promise<void> {
    const wasCurrent = this.shelf.file?.path === path && this.#currentId === this.shelf.file.id;
    if (wasCurrent) await this.#showAnySession();
    await this.shelf.close(path);
    this.onChange();
  }

  async select(id: string): Promise<Session> {
    const session = await this.host.open(id);
    [this.#currentId, this.#problem] = [id, undefined];
    this.#shown.add(session);
    this.onChange();
    if (id !== this.preferences.values.lastSessionId) await this.preferences.update({ lastSessionId: id });
    if (!this.#listings.some((listing) => listing.id === id)) this.refreshList();
    void this.#closeIdleSessions();
    return session;
  }

  async startSession(change: Partial<Setup> = {}, from?: string): Promise<void> {
    await this.select((await this.host.start({ setup: { ...this.preferences.values.setup, ...change } }, from)).id);
  }

  /** Always on the offline model, which behaves as the hosted service if the settings have it do so. */
  async runDemo(): Promise<void> {
    const scenario = await bundledScenario("demo");
    const { codexCommand, modelSource, model } = this.preferences.values.setup;
    const setup = { ...DEFAULT_SETUP, codexCommand, ...(modelSource === "offline-hosted" && { modelSource, model }) };
    const session = await this.host.start({ title: scenario.title, setup });
    await this.select(session.id);
    await this.keepingSessionsOpen(() => playScenario(session, scenario));
  }

  async deleteSession(id: string): Promise<void> {
    const wasCurrent = id === this.#currentId;
    if (wasCurrent) this.#currentId = undefined;
    try {
      await this.host.delete(id);
    } finally {
      this.refreshList();
      if (wasCurrent) await this.#showAnySession();
    }
    // The launch may have stopped at the session that is now gone.
    if (!wasCurrent && this.#currentId === undefined) await this.#showAnySession();
  }

  /** A demo, replay or comparison leaves its session's queue empty between steps, yet is not done with it. */
  async keepingSessionsOpen<T>(job: () => Promise<T>): Promise<T> {
    this.#longJobs += 1;
    try {
      return await job();
    } finally {
      this.#longJobs -= 1;
      this.refreshList();
    }
  }

  refreshList(): void {
    this.#listings = this.host.list().filter(({ disposable }) => !disposable);
    this.onChange();
  }

  close(): Promise<void> {
    this.trust.answer(false);
    return this.host.close();
  }

  /** The session that was last on show, and then the others, the newest first. */
  #idsToShow(): string[] {
    const isLast = (id: string): number => Number(id === this.preferences.values.lastSessionId);
    return this.#listings.map(({ id }) => id).toSorted((a, b) => isLast(b) - isLast(a));
  }

  #showLastSession(): Promise<unknown> {
    const [id] = this.#idsToShow();
    return id === undefined ? this.startSession() : this.select(id);
  }

  /** In place of what has just gone. The user asked for no session in particular, so one that cannot open is passed over. */
  #showAnySession(): Promise<void> {
    return this.reporting(async () => {
      for (const id of this.#idsToShow()) {
        if (await this.host.open(id).catch(() => undefined)) return this.select(id);
      }
      return this.startSession();
    });
  }

  /** A session that is not on show gives up its plugin processes once it has nothing left to do. */
  async #closeIdleSessions(): Promise<void> {
    const isIdle = ({ id, status }: Session): boolean =>
      id !== this.#currentId && status.queue.length === 0 && this.#longJobs === 0;
    for (const session of [...this.#shown].filter(isIdle)) {
      await session.runner.quiet();
      if (isIdle(session) && this.#shown.delete(session)) await this.host.closeSession(session.id);
    }
  }
}
