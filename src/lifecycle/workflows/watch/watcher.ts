import { setTimeout as sleep } from "node:timers/promises";
import { Snapshots } from "../../formats/index/snapshots.ts";
import { StateFolder } from "../../formats/watch/state-folder.ts";
import type { ListedSession } from "../../formats/watch/transcripts.ts";
import { messageOf } from "../../support/errors.ts";
import { snapshotsDirIn } from "../../support/installation.ts";
import { SessionWatch, type Listeners, type SessionRow } from "./session-watch.ts";

const POLL_MS = 250;
/** Others are read when they are next active. */
const READ_AT_START = 30;
/** That reading gives way this often to what is new. */
const SPELL_MS = 100;
const OPEN_SESSIONS = 32;
/** For this long after its transcript changed, a session's other files may still do so. */
const ACTIVE_MS = 10 * 60_000;

const keyOf = ({ agent, id }: ListedSession): string => `${agent} ${id}`;

/** Follows every session of a state folder, and tells its listeners what happens in them. */
export class Watcher implements AsyncDisposable {
  readonly #folder: StateFolder;
  readonly #listeners: Listeners;
  readonly #newSnapshots: () => Snapshots;
  readonly #snapshots: Snapshots;
  readonly #signal: AbortSignal;
  #sessions = new Map<string, SessionWatch>();
  /** The one that was read last comes last. */
  readonly #open = new Set<SessionWatch>();
  #unread: SessionWatch[] = [];
  #listed?: ListedSession[];
  #problem?: string;

  constructor(stateDir: string, { home, signal }: { home: string; signal: AbortSignal }, listeners: Listeners = {}) {
    this.#newSnapshots = () => new Snapshots(snapshotsDirIn(home), signal);
    this.#snapshots = this.#newSnapshots();
    this.#folder = new StateFolder(stateDir, this.#snapshots);
    this.#listeners = listeners;
    this.#signal = signal;
  }

  /** The most recently active first. */
  get rows(): SessionRow[] {
    return Array.from(this.#sessions.values(), ({ row }) => row);
  }

  /** Why some of the folder cannot be read just now. It is tried again. */
  get problems(): string[] {
    return this.#problem === undefined ? this.#folder.problems : [this.#problem];
  }

  /** Reads every session once, and tells of all that they hold. */
  async readAll(afterEach?: () => Promise<void>): Promise<void> {
    await this.#list({ isAllNew: true });
    for (const session of this.#sessions.values()) {
      if (this.#signal.aborted) return;
      await session.look();
      await session.close();
      await afterEach?.();
    }
  }

  /** Tells of what has happened since the last call. What is there at the first is no news. True if `rows` changed. */
  async poll(): Promise<boolean> {
    const before = this.#listed;
    const changed = await this.#list({ isAllNew: before !== undefined });
    if (!before) this.#unread = [...this.#sessions.values()].slice(0, READ_AT_START);
    let hasChanged = this.#listed !== before;
    const active = this.#open
      .values()
      .filter(({ row }) => row.isRunning || row.problem || Date.now() - row.lastActiveAt < ACTIVE_MS);
    for (const session of new Set([...(before ? changed : []), ...active]))
      hasChanged = (await this.#look(session)) || hasChanged;
    // What is there already can wait until the list is on show.
    for (const began = performance.now(); before && this.#unread[0] && performance.now() - began < SPELL_MS;)
      hasChanged = (await this.#look(this.#unread.shift() as SessionWatch)) || hasChanged;
    return hasChanged;
  }

  /** Polls until it is stopped. */
  async follow(afterPoll?: (hasChanged: boolean) => unknown): Promise<void> {
    while (!this.#signal.aborted) {
      const hasChanged = await this.poll();
      await afterPoll?.(hasChanged);
      await sleep(POLL_MS, undefined, { signal: this.#signal }).catch(() => undefined);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const session of this.#open) await session.close();
    await this.#snapshots[Symbol.asyncDispose]();
  }

  /** Returns the sessions that are new or have changed. */
  async #list({ isAllNew }: { isAllNew: boolean }): Promise<SessionWatch[]> {
    this.#problem = undefined;
    const listed = await this.#folder.sessions().catch((error: unknown) => void (this.#problem = messageOf(error)));
    if (!listed || listed === this.#listed) return [];
    const [known, changed] = [this.#sessions, [] as SessionWatch[]];
    [this.#listed, this.#sessions] = [listed, new Map<string, SessionWatch>()];
    for (const each of listed) {
      const earlier = known.get(keyOf(each));
      const around = { folder: this.#folder, newSnapshots: this.#newSnapshots, listeners: this.#listeners };
      const session = earlier ?? new SessionWatch(each, isAllNew ? undefined : each, around);
      if (!earlier || earlier.listed !== each) changed.push(session);
      session.listed = each;
      this.#sessions.set(keyOf(each), session);
    }
    for (const session of this.#open) if (!this.#sessions.has(keyOf(session.listed))) await this.#close(session);
    return changed.toReversed();
  }

  async #look(session: SessionWatch): Promise<boolean> {
    if (this.#signal.aborted || !(await session.look())) return false;
    this.#open.delete(session);
    this.#open.add(session);
    const idle = this.#open.values().find(({ row }) => !row.isRunning);
    if (idle && this.#open.size > OPEN_SESSIONS) await this.#close(idle);
    return true;
  }

  async #close(session: SessionWatch): Promise<void> {
    this.#open.delete(session);
    await session.close();
  }
}
