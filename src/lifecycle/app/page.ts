import { isFileId } from "../analysis/worker/open-files.ts";
import type { PausableStep } from "../domain/settings/choices.ts";
import { DEFAULT_SETUP, type Setup } from "../domain/settings/setup.ts";
import { evidentCommand, parseCommand } from "../domain/turn/commands.ts";
import type { FileRequest } from "../formats/index/status.ts";
import { Session } from "../runtime/session/session.ts";
import { setupToRepeat } from "../runtime/store/protection.ts";
import { toImage } from "../runtime/workspace/images.ts";
import { InputError } from "../support/errors.ts";
import { replay } from "../workflows/replay/replay.ts";
import { bundledScenario } from "../workflows/scenario/bundled.ts";
import { playScenario } from "../workflows/scenario/play.ts";
import { Application } from "./application.ts";
import { keepDraft } from "./drafts.ts";
import type { Shown } from "./evaluations.ts";
import { Previews, type Departure } from "./previews.ts";
import { Setups, unlessWithdrawn } from "./setups.ts";
import type { ApplicationState, ChangeNotice, OpenRequest } from "./state.ts";
import { ViewedFile } from "./viewed-file.ts";
import type { Notice } from "./watching.ts";
import { inUsersWords } from "./wording.ts";
/** What a front end does for one page. */
export interface Screen {
  /** The state may have changed and, with a notice, so has that conversation. */
  onChange(notice?: ChangeNotice): void;
  /** For what the user should hear of while they look elsewhere. */
  notify(notice: Notice): void;
}

/** A window or a browser's tab: which session or file it shows. All else is its application's. */
export class Page {
  readonly app: Application;
  readonly screen: Screen;
  readonly viewedFile: ViewedFile;
  readonly previews: Previews;
  readonly setups: Setups;
  #currentId?: string;
  #problem?: string;
  #isLaunching = true;

  constructor(app: Application, screen: Screen) {
    const { manager, preferences } = app;
    const viewedFile = new ViewedFile(manager, preferences, () => app.noteChange());
    this.app = app;
    this.screen = screen;
    this.viewedFile = viewedFile;
    this.setups = new Setups({ manager, preferences, viewedFile, report: (error) => this.#report(error) });
    this.previews = new Previews(manager, viewedFile);
    app.addPage(this);
  }

  get currentId(): string | undefined {
    return this.#currentId;
  }

  async state(): Promise<ApplicationState> {
    const { manager, list, preferences, breakpoints, trust } = this.app;
    const { recentFiles, recentPlugins, layouts } = preferences.values;
    const id = this.#currentId;
    const showsFile = id !== undefined && isFileId(id);
    const opening = id === undefined || showsFile ? undefined : manager.open(id);
    const current = showsFile ? this.viewedFile.status : (await opening?.catch(() => undefined))?.status;
    return {
      sessions: list.sessions,
      current,
      file: showsFile ? this.viewedFile.file : undefined,
      opening: this.viewedFile.opening,
      recentFiles,
      recentPlugins,
      layouts,
      hasGateway: this.app.home.stateDir !== undefined,
      isLaunching: this.#isLaunching,
      problem: this.#problem,
      breakpoints: [...breakpoints],
      untrusted: trust.pending,
    };
  }

  async shown(): Promise<Shown> {
    const { current } = await this.state();
    return { id: current?.id, setup: current ? setupToRepeat(current) : this.app.preferences.values.setup };
  }

  /** Opens what was asked for, else the last session. With neither, the window shows its start page. */
  launch({ setup = {}, sessionId, from, file }: OpenRequest): Promise<void> {
    const hasFlags = Object.keys(setup).length > 0;
    return this.#reporting(async () => {
      if (file) this.viewedFile.flags = setup;
      if (file) await this.openFile(file);
      else if (sessionId && hasFlags) await (await this.select(sessionId)).configure(setup);
      else if (sessionId) await this.select(sessionId);
      else if (from || hasFlags) await this.startSession(setup, from);
      else await this.#showLastSession();
    }).finally(() => {
      this.#isLaunching = false;
      this.app.noteChange();
    });
  }

  dismissProblem(): void {
    this.#problem = undefined;
    this.app.noteChange();
  }

  /** Resolves with the file's id or, if the user cancelled, with nothing. */
  async openFile(request: FileRequest): Promise<string | undefined> {
    const id = await this.viewedFile.open(request);
    if (id === undefined) return undefined;
    [this.#currentId, this.#problem] = [id, undefined];
    this.app.noteChange();
    void this.app.closeIdleSessions();
    return id;
  }

  async closeFile(path: string): Promise<void> {
    const wasCurrent = this.viewedFile.file?.path === path && this.#currentId === this.viewedFile.file.id;
    if (wasCurrent) await this.#showAnySession();
    await this.viewedFile.close(path);
    this.app.noteChange();
  }

  /** Shows a session or, since a search also finds what is in it, the open file. */
  async show(id: string): Promise<void> {
    const { file } = this.viewedFile;
    await (id === file?.id ? this.openFile(file) : this.select(id));
  }

  async select(id: string): Promise<Session> {
    const session = await this.app.manager.open(id);
    [this.#currentId, this.#problem] = [id, undefined];
    this.app.noteShown(session);
    this.app.noteChange();
    if (id !== this.app.preferences.values.lastSessionId) await this.app.preferences.update({ lastSessionId: id });
    if (!this.app.list.has(id)) this.app.refreshList();
    await this.setups.notePlugin(session);
    void this.app.closeIdleSessions();
    return session;
  }

  /** An engine that is asked for must load. One that is only remembered need not: the session says what is wrong. */
  async startSession(change: Partial<Setup> = {}, from?: string): Promise<void> {
    const initial = { setup: { ...this.app.preferences.values.setup, ...change } };
    await this.select((await this.app.manager.start(initial, from, { mayLackEngine: change.engine === undefined })).id);
  }

  /** Always on the offline model, which behaves as the hosted service if the settings have it do so. */
  async runDemo(): Promise<void> {
    const scenario = await bundledScenario("demo");
    const { codexCommand, modelSource, model } = this.app.preferences.values.setup;
    const asHosted = modelSource === "offline-hosted" && { modelSource, model };
    const setup = { ...DEFAULT_SETUP, ...scenario.setup, codexCommand, ...asHosted };
    const session = await this.app.manager.start({ title: scenario.title, setup });
    await this.select(session.id);
    await this.app.keepingSessionsOpen(() => playScenario(session, scenario));
  }

  /** What the user sent from the composer. */
  async submit(id: string, text: string, attachments: { name: string; base64: string }[] = []): Promise<void> {
    const session = await this.app.manager.open(id);
    const images = await Promise.all(
      attachments.map(({ name, base64 }) => toImage(Buffer.from(base64, "base64"), name)),
    );
    session.runner.stepper.breakpoints = this.app.breakpoints;
    const submitted = await session.submit(text, { images, attended: true }).catch(unlessWithdrawn);
    const command = parseCommand(text);
    if (submitted && command?.name === "engine" && command.args) await this.setups.keepEngine(session);
  }

  /**
   * Makes a new session that goes on from a point, and resolves once that is on show. The prompt waits in its composer
   * or, with `pauseAfter`, is sent and held there. No other session stops at that step.
   */
  async goOn({ sessionId, at, change, prompt }: Departure, pauseAfter?: PausableStep): Promise<void> {
    const { manager } = this.app;
    if (pauseAfter && (prompt.trim() === "" || evidentCommand(prompt)))
      throw new InputError("To pause in a turn, give it a prompt");
    const { branch, done } = await this.app.keepingSessionsOpen(async () =>
      isFileId(sessionId)
        ? { branch: await this.viewedFile.startSession({ before: at, change }), done: Promise.resolve() }
        : replay(manager, await manager.open(sessionId), at, change),
    );
    if (!pauseAfter) await keepDraft(branch.store.dir, prompt);
    const shown = this.select(branch.id);
    const finish = async (): Promise<void> => {
      await done;
      if (!pauseAfter) return;
      branch.runner.stepper.pauseOnceAfter = pauseAfter;
      await this.submit(branch.id, prompt);
    };
    void this.app.keepingSessionsOpen(finish).catch(async (error: unknown) => {
      await shown.catch(() => undefined);
      // A branch whose engine did not load is not kept.
      if (this.#currentId === branch.id && !manager.has(branch.id)) await this.#reporting(() => this.select(sessionId));
      this.#report(error);
    });
    await shown;
  }

  /** Leaves a session that is being deleted. Afterwards, a page with nothing on show takes another. */
  leave(id: string): void {
    if (this.#currentId === id) this.#currentId = undefined;
  }

  async showSomething(): Promise<void> {
    if (this.#currentId === undefined) await this.#showAnySession();
  }

  /** Its sessions go on. */
  async close(): Promise<void> {
    this.app.removePage(this);
    await Promise.all([this.viewedFile.leave(), this.previews.discard()]);
  }

  /** For work that the page did not ask for, and so would not hear the failure of. */
  async #reporting(work: () => Promise<unknown>): Promise<void> {
    this.#problem = undefined;
    await work().catch((error: unknown) => this.#report(error));
    this.app.noteChange();
  }

  #report(error: unknown): void {
    this.#problem = inUsersWords(error);
    this.app.noteChange();
  }

  /** The session that was last on show, and then the others, the newest first. */
  #idsToShow(): string[] {
    const isLast = (id: string): number => Number(id === this.app.preferences.values.lastSessionId);
    return this.app.list.sessions.map(({ id }) => id).toSorted((a, b) => isLast(b) - isLast(a));
  }

  async #showLastSession(): Promise<void> {
    const [id] = this.#idsToShow();
    if (id !== undefined) await this.select(id);
  }

  /** In place of what has just gone. One that cannot open is passed over, and with none left the start page shows. */
  #showAnySession(): Promise<void> {
    return this.#reporting(async () => {
      for (const id of this.#idsToShow()) {
        if (await this.app.manager.open(id).catch(() => undefined)) return this.select(id);
      }
      this.#currentId = undefined;
      return undefined;
    });
  }
}
