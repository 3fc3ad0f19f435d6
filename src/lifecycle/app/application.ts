import type { Worker } from "node:worker_threads";
import { isFileId } from "../analysis/worker/open-files.ts";
import type { Breakpoint } from "../domain/settings/choices.ts";
import { DEFAULT_SETUP, type Setup } from "../domain/settings/setup.ts";
import { parseCommand } from "../domain/turn/commands.ts";
import type { FileRequest } from "../formats/index/status.ts";
import { SessionManager } from "../runtime/session/manager.ts";
import type { Session } from "../runtime/session/session.ts";
import { setupToRepeat } from "../runtime/store/protection.ts";
import { toImage } from "../runtime/workspace/images.ts";
import { replay } from "../workflows/replay/replay.ts";
import { bundledScenario } from "../workflows/scenario/bundled.ts";
import { playScenario } from "../workflows/scenario/play.ts";
import { Billing } from "./billing.ts";
import type { Dialogs } from "./dialogs.ts";
import { Evaluations } from "./evaluations.ts";
import { Health } from "./health.ts";
import { Preferences } from "./preferences.ts";
import { Previews } from "./previews.ts";
import { SessionList } from "./session-list.ts";
import { Setups, unlessWithdrawn } from "./setups.ts";
import { HEALTH, WATCH, type ApplicationState, type ChangeNotice, type OpenRequest } from "./state.ts";
import { Trust } from "./trust.ts";
import { ViewedFile } from "./viewed-file.ts";
import { Watching, type Notice } from "./watching.ts";
import { inUsersWords } from "./wording.ts";

export interface Screen {
  dialogs: Dialogs;
  /** The state may have changed and, with a notice, so has that conversation. */
  onChange(notice?: ChangeNotice): void;
  /** For what the user should hear of while they look elsewhere. */
  notify?(notice: Notice): void;
}

/** What a window stands on: which session or file is on show, and which sessions are kept running. */
export class Application {
  readonly manager: SessionManager;
  readonly preferences: Preferences;
  readonly trust: Trust;
  readonly viewedFile: ViewedFile;
  readonly previews: Previews;
  readonly setups: Setups;
  readonly health: Health;
  readonly billing: Billing;
  readonly evaluations: Evaluations;
  readonly watching: Watching;
  /** One set for all sessions, so that a change applies to a turn that is already running. */
  readonly #breakpoints = new Set<Breakpoint>();
  readonly #screen: Screen;
  readonly #shown = new Set<Session>();
  readonly #list: SessionList;
  #currentId?: string;
  #problem?: string;
  #isLaunching = true;
  #longJobs = 0;
  #revision = 0;

  constructor(home: string, screen: Screen, worker?: Worker) {
    const onChange = (): void => screen.onChange();
    const noteChange = (conversation: string): void => screen.onChange({ conversation, revision: ++this.#revision });
    this.#screen = screen;
    this.preferences = Preferences.read(home);
    this.trust = new Trust(this.preferences, onChange);
    this.manager = new SessionManager(
      home,
      {
        draws: true,
        watchPlugins: true,
        confirmPlugin: (plugin) => this.trust.confirm(plugin),
        onChange: noteChange,
      },
      worker,
    );
    this.viewedFile = new ViewedFile(this.manager, this.preferences, onChange);
    this.#list = new SessionList(this.manager);
    const { manager, preferences, viewedFile } = this;
    this.setups = new Setups({ manager, preferences, viewedFile, report: (error) => this.#report(error) });
    this.health = new Health(home, this.preferences, () => noteChange(HEALTH));
    this.billing = new Billing(home, this.preferences, () => noteChange(HEALTH));
    this.watching = new Watching({
      home,
      preferences: this.preferences,
      onChange: () => noteChange(WATCH),
      notify: (notice) => screen.notify?.(notice),
      open: (request) => this.openFile(request),
    });
    this.evaluations = new Evaluations({
      manager,
      dialogs: screen.dialogs,
      onChange,
      confirmPlugin: (plugin) => this.trust.confirm(plugin),
      shown: async () => {
        const { current } = await this.state();
        return { id: current?.id, setup: current ? setupToRepeat(current) : preferences.values.setup };
      },
      onSessionsAdded: () => this.refreshList(),
      keepingSessionsOpen: (job) => this.#keepingSessionsOpen(job),
    });
    this.previews = new Previews(this.manager, this.viewedFile);
  }

  async state(): Promise<ApplicationState> {
    const id = this.#currentId;
    const showsFile = id !== undefined && isFileId(id);
    const opening = id === undefined || showsFile ? undefined : this.manager.open(id);
    const current = showsFile ? this.viewedFile.status : (await opening?.catch(() => undefined))?.status;
    return {
      sessions: this.#list.sessions,
      current,
      file: showsFile ? this.viewedFile.file : undefined,
      opening: this.viewedFile.opening,
      recentFiles: this.preferences.values.recentFiles,
      recentPlugins: this.preferences.values.recentPlugins,
      layouts: this.preferences.values.layouts,
      isLaunching: this.#isLaunching,
      problem: this.#problem,
      breakpoints: [...this.#breakpoints],
      untrusted: this.trust.pending,
    };
  }

  /** Opens what was asked for, else the last session. With neither, the window shows its start page. */
  launch({ setup = {}, sessionId, from, file }: OpenRequest): Promise<void> {
    const hasFlags = Object.keys(setup).length > 0;
    return this.#reporting(async () => {
      for (const { id } of this.#list.read()) void this.manager.delete(id).catch(() => undefined);
      if (file) this.viewedFile.flags = setup;
      if (file) await this.openFile(file);
      else if (sessionId && hasFlags) await (await this.select(sessionId)).configure(setup);
      else if (sessionId) await this.select(sessionId);
      else if (from || hasFlags) await this.startSession(setup, from);
      else await this.#showLastSession();
    }).finally(() => {
      this.#isLaunching = false;
      this.#screen.onChange();
    });
  }

  dismissProblem(): void {
    this.#problem = undefined;
    this.#screen.onChange();
  }

  /** Resolves with the file's id or, if the user cancelled, with nothing. */
  async openFile(request: FileRequest): Promise<string | undefined> {
    const id = await this.viewedFile.open(request);
    if (id === undefined) return undefined;
    [this.#currentId, this.#problem] = [id, undefined];
    this.#screen.onChange();
    void this.#closeIdleSessions();
    return id;
  }

  /** Asks for a file: to open it, or to pair the open one with it. */
  async chooseFile(to: "open" | "pair"): Promise<void> {
    const chosen = await this.#screen.dialogs.chooseFile(
      to === "pair" ? "Pair a session with its Codex rollout" : "Open a session, store, export, rollout or recording",
    );
    if (chosen === undefined) return;
    if (to === "open") return void (await this.openFile({ path: chosen }));
    const { path, session } = this.viewedFile.pointAt(undefined);
    await this.openFile({ path, session, pairedWith: chosen });
  }

  async closeFile(path: string): Promise<void> {
    const wasCurrent = this.viewedFile.file?.path === path && this.#currentId === this.viewedFile.file.id;
    if (wasCurrent) await this.#showAnySession();
    await this.viewedFile.close(path);
    this.#screen.onChange();
  }

  /** Shows a session or, since a search also finds what is in it, the open file. */
  async show(id: string): Promise<void> {
    const { file } = this.viewedFile;
    await (id === file?.id ? this.openFile(file) : this.select(id));
  }

  async select(id: string): Promise<Session> {
    const session = await this.manager.open(id);
    [this.#currentId, this.#problem] = [id, undefined];
    this.#shown.add(session);
    this.#screen.onChange();
    if (id !== this.preferences.values.lastSessionId) await this.preferences.update({ lastSessionId: id });
    if (!this.#list.has(id)) this.refreshList();
    await this.setups.notePlugin(session);
    void this.#closeIdleSessions();
    return session;
  }

  /** An engine that is asked for must load. One that is only remembered need not: the session says what is wrong. */
  async startSession(change: Partial<Setup> = {}, from?: string): Promise<void> {
    const initial = { setup: { ...this.preferences.values.setup, ...change } };
    await this.select((await this.manager.start(initial, from, { mayLackEngine: change.engine === undefined })).id);
  }

  /** Always on the offline model, which behaves as the hosted service if the settings have it do so. */
  async runDemo(): Promise<void> {
    const scenario = await bundledScenario("demo");
    const { codexCommand, modelSource, model } = this.preferences.values.setup;
    const asHosted = modelSource === "offline-hosted" && { modelSource, model };
    const setup = { ...DEFAULT_SETUP, ...scenario.setup, codexCommand, ...asHosted };
    const session = await this.manager.start({ title: scenario.title, setup });
    await this.select(session.id);
    await this.#keepingSessionsOpen(() => playScenario(session, scenario));
  }

  async deleteSession(id: string): Promise<void> {
    const wasCurrent = id === this.#currentId;
    const { createdAt = 0 } = this.#list.sessions.find((listed) => listed.id === id) ?? {};
    if (wasCurrent) this.#currentId = undefined;
    try {
      await this.manager.delete(id, { thoroughly: true });
      await this.evaluations.forget({ id, createdAt });
    } finally {
      this.refreshList();
      if (wasCurrent) await this.#showAnySession();
    }
    // The launch may have stopped at the session that is now gone.
    if (!wasCurrent && this.#currentId === undefined) await this.#showAnySession();
  }

  /** What the user sent from the composer. */
  async submit(id: string, text: string, attachments: { name: string; bytes: ArrayBuffer }[] = []): Promise<void> {
    const session = await this.manager.open(id);
    const images = await Promise.all(attachments.map(({ name, bytes }) => toImage(Buffer.from(bytes), name)));
    session.runner.stepper.breakpoints = this.#breakpoints;
    const submitted = await session.submit(text, { images, attended: true }).catch(unlessWithdrawn);
    const command = parseCommand(text);
    if (submitted && command?.name === "engine" && command.args) await this.setups.keepEngine(session);
  }

  setBreakpoints(breakpoints: Breakpoint[]): void {
    this.#breakpoints.clear();
    for (const breakpoint of breakpoints) this.#breakpoints.add(breakpoint);
  }

  /** Resolves once the branch is on show, which then goes on to `turn`. */
  async replay(id: string, turn: number, change: Partial<Setup>): Promise<void> {
    const { branch, done } = await this.#keepingSessionsOpen(async () =>
      replay(this.manager, await this.manager.open(id), turn, change),
    );
    const shown = this.select(branch.id);
    void this.#keepingSessionsOpen(() => done).catch(async (error: unknown) => {
      await shown.catch(() => undefined);
      // A branch whose engine did not load is not kept.
      if (this.#currentId === branch.id && !this.manager.has(branch.id)) await this.#reporting(() => this.select(id));
      this.#report(error);
    });
    await shown;
  }

  refreshList(): void {
    this.#list.read();
    this.#screen.onChange();
  }

  async close(): Promise<void> {
    this.trust.answer(false);
    await Promise.all([
      this.manager.close(),
      this.health.close(),
      this.billing.close(),
      this.evaluations.cancel(),
      this.watching.close(),
      this.preferences.saved(),
    ]);
  }

  /** For work that the page did not ask for, and so would not hear the failure of. */
  async #reporting(work: () => Promise<unknown>): Promise<void> {
    this.#problem = undefined;
    await work().catch((error: unknown) => this.#report(error));
    this.#screen.onChange();
  }

  #report(error: unknown): void {
    this.#problem = inUsersWords(error);
    this.#screen.onChange();
  }

  /** A demo, replay or comparison leaves its session's queue empty between steps, yet is not done with it. */
  async #keepingSessionsOpen<T>(job: () => Promise<T>): Promise<T> {
    this.#longJobs += 1;
    try {
      return await job();
    } finally {
      this.#longJobs -= 1;
      this.refreshList();
    }
  }

  /** The session that was last on show, and then the others, the newest first. */
  #idsToShow(): string[] {
    const isLast = (id: string): number => Number(id === this.preferences.values.lastSessionId);
    return this.#list.sessions.map(({ id }) => id).toSorted((a, b) => isLast(b) - isLast(a));
  }

  async #showLastSession(): Promise<void> {
    const [id] = this.#idsToShow();
    if (id !== undefined) await this.select(id);
  }

  /** In place of what has just gone. One that cannot open is passed over, and with none left the start page shows. */
  #showAnySession(): Promise<void> {
    return this.#reporting(async () => {
      for (const id of this.#idsToShow()) {
        if (await this.manager.open(id).catch(() => undefined)) return this.select(id);
      }
      this.#currentId = undefined;
      return undefined;
    });
  }

  /** A session that is not on show gives up its plugin processes once it has nothing left to do. */
  async #closeIdleSessions(): Promise<void> {
    const isIdle = ({ id, status }: Session): boolean =>
      id !== this.#currentId && status.queue.length === 0 && this.#longJobs === 0;
    for (const session of [...this.#shown].filter(isIdle)) {
      await session.runner.quiet();
      if (!isIdle(session) || !this.#shown.delete(session)) continue;
      this.#list.keepTitle(session);
      await this.manager.closeSession(session.id);
    }
  }
}
