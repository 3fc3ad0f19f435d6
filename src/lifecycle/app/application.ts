import type { Worker } from "node:worker_threads";
import type { Breakpoint } from "../domain/settings/choices.ts";
import type { PluginSource } from "../formats/plugin/source.ts";
import { SessionManager } from "../runtime/session/manager.ts";
import { Session } from "../runtime/session/session.ts";
import { Evaluations } from "./evaluations.ts";
import { Home } from "./home.ts";
import { Preferences } from "./preferences.ts";
import { SessionList } from "./session-list.ts";
import { HOME, WATCH, type ChangeNotice } from "./state.ts";
import { Trust } from "./trust.ts";
import { Watching, type Notice } from "./watching.ts";
/** All that the application knows of a page. */
interface OpenPage {
  readonly screen: { onChange(notice?: ChangeNotice): void; notify(notice: Notice): void };
  readonly currentId: string | undefined;
  leave(sessionId: string): void;
  showSomething(): Promise<void>;
}

/** What the window, or every tab of a browser, stands on: the sessions that are kept running, and the long jobs. */
export class Application {
  readonly manager: SessionManager;
  readonly preferences: Preferences;
  readonly list: SessionList;
  readonly trust: Trust;
  readonly home: Home;
  readonly evaluations: Evaluations;
  readonly watching: Watching;
  /** One set for all sessions, so that a change applies to a turn that is already running. */
  readonly breakpoints = new Set<Breakpoint>();
  readonly #pages = new Set<OpenPage>();
  readonly #shown = new Set<Session>();
  #longJobs = 0;
  #revision = 0;

  constructor(home: string, worker?: Worker) {
    const onChange = (conversation?: string): void => this.noteChange(conversation);
    const preferences = (this.preferences = Preferences.read(home));
    this.trust = new Trust(preferences, onChange);
    const confirmPlugin = (plugin: PluginSource): Promise<boolean> => this.trust.confirm(plugin);
    this.manager = new SessionManager(home, { hasWindow: true, watchPlugins: true, confirmPlugin, onChange }, worker);
    this.list = new SessionList(this.manager);
    this.watching = new Watching({
      home,
      preferences,
      onChange: () => onChange(WATCH),
      notify: (notice) => this.#pages.forEach(({ screen }) => screen.notify(notice)),
    });
    this.home = new Home(home, preferences, this.watching, () => onChange(HOME));
    this.evaluations = new Evaluations({
      manager: this.manager,
      onChange,
      confirmPlugin,
      onSessionsAdded: () => this.refreshList(),
      keepingSessionsOpen: (job) => this.keepingSessionsOpen(job),
    });
    for (const { id } of this.list.read()) void this.manager.delete(id).catch(() => undefined);
  }

  addPage(page: OpenPage): void {
    this.#pages.add(page);
  }

  removePage(page: OpenPage): void {
    this.#pages.delete(page);
    void this.closeIdleSessions();
  }

  /** Tells every page. */
  noteChange(conversation?: string): void {
    const notice = conversation === undefined ? undefined : { conversation, revision: ++this.#revision };
    for (const { screen } of this.#pages) screen.onChange(notice);
  }

  noteShown(session: Session): void {
    this.#shown.add(session);
  }

  async deleteSession(id: string): Promise<void> {
    const { createdAt = 0 } = this.list.sessions.find((listed) => listed.id === id) ?? {};
    for (const page of this.#pages) page.leave(id);
    try {
      await this.manager.delete(id, { thoroughly: true });
      await this.evaluations.forget({ id, createdAt });
    } finally {
      this.refreshList();
      for (const page of this.#pages) await page.showSomething();
    }
  }

  setBreakpoints(breakpoints: Breakpoint[]): void {
    this.breakpoints.clear();
    for (const breakpoint of breakpoints) this.breakpoints.add(breakpoint);
    this.noteChange();
  }

  refreshList(): void {
    this.list.read();
    this.noteChange();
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

  /** A session that is not on show gives up its plugin processes once it has nothing left to do. */
  async closeIdleSessions(): Promise<void> {
    const isIdle = ({ id, status }: Session): boolean =>
      !this.#pages.values().some(({ currentId }) => currentId === id) &&
      status.queue.length === 0 &&
      this.#longJobs === 0;
    for (const session of [...this.#shown].filter(isIdle)) {
      await session.runner.quiet();
      if (!isIdle(session) || !this.#shown.delete(session)) continue;
      this.list.keepTitle(session);
      await this.manager.closeSession(session.id);
    }
  }

  async close(): Promise<void> {
    this.trust.answer(false);
    await Promise.all([
      this.manager.close(),
      this.home.close(),
      this.evaluations.cancel(),
      this.watching.close(),
      this.preferences.saved(),
    ]);
  }
}
