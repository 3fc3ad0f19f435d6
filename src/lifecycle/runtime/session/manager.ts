import { readdirSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Worker } from "node:worker_threads";
import type { QueryArgs, QueryName, QueryResult } from "../../analysis/queries.ts";
import { AnalysisClient } from "../../analysis/worker/client.ts";
import { isFileId, type OpenFiles } from "../../analysis/worker/open-files.ts";
import { startAnalysisWorker } from "../../analysis/worker/start-worker.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { HistoryPoint } from "../../formats/index/status.ts";
import type { ExportPreview, PreviewRange, Remainder } from "../../recording/export-request.ts";
import { sum } from "../../support/basics.ts";
import { InputError } from "../../support/errors.ts";
import { sizeOfFolder } from "../../support/files.ts";
import { requireDataFolder } from "../../support/home.ts";
import { sessionsDirIn, snapshotsDirIn } from "../../support/installation.ts";
import { launchFor, type Launch } from "../harness/codex/launch.ts";
import { CodexPool, type Lease } from "../harness/codex/pool.ts";
import { OfflineModel } from "../offline-model/offline-model.ts";
import { requireUnheld } from "../store/lock.ts";
import { protectsBinding, requireUnprotected } from "../store/protection.ts";
import {
  isSessionDir,
  readSessionState,
  recordingFileIn,
  SessionStore,
  type SessionState,
  listSessions,
  type SessionListing,
} from "../store/store.ts";
import { deleteOwnThreads } from "./own-threads.ts";
import type { FrontEnd, SharedServices } from "./services.ts";
import { Session } from "./session.ts";
import { checkSetup } from "./setup-change.ts";

/** In bytes. The total includes Codex's own files. */
export interface DiskUsage {
  total: number;
  sessions: Record<string, number>;
}

export class NoSuchSession extends InputError {}

/** Everything that Turnscope stores and runs, behind one object. The window and the command line each have one. */
export class SessionManager {
  readonly home: string;
  readonly #sessionsDir: string;
  readonly #shared: SharedServices;
  readonly #open = new Map<string, Promise<Session>>();
  readonly #live = new Map<string, Session>();
  readonly #closing = new Map<string, Promise<void>>();
  readonly #deleting = new Map<string, Promise<void>>();
  #closed = false;

  constructor(home: string, frontEnd: FrontEnd = {}, worker?: Worker) {
    this.home = home;
    this.#sessionsDir = sessionsDirIn(home);
    for (const dir of [home, this.#sessionsDir]) requireDataFolder(dir);
    this.#shared = {
      home,
      codexHome: join(home, "codex"),
      cacheDir: join(home, "cache"),
      codexPool: new CodexPool({ inBackground: frontEnd.hasWindow }),
      offlineModel: new OfflineModel(),
      recordings: new AnalysisClient(worker ?? startAnalysisWorker(), snapshotsDirIn(home), (id) =>
        frontEnd.onChange?.(id),
      ),
      frontEnd,
    };
  }

  /** Files from other programs, and exported recordings. They are only read, through `query`. */
  get files(): OpenFiles {
    return this.#shared.recordings.files;
  }

  /** The session, if it is open now. */
  live(id: string): Session | undefined {
    return this.#live.get(id);
  }

  /** Newest first. A session that cannot be read is listed too; opening it says why. */
  list(): SessionListing[] {
    return listSessions(this.#sessionsDir);
  }

  has(id: string): boolean {
    return /^[\w-]+$/.test(id) && isSessionDir(join(this.#sessionsDir, id));
  }

  async diskUsage(): Promise<DiskUsage> {
    const sessions: Record<string, number> = {};
    for (const id of await readdir(this.#sessionsDir)) sessions[id] = await sizeOfFolder(join(this.#sessionsDir, id));
    const others = await Promise.all([this.#shared.codexHome, this.#shared.cacheDir].map(sizeOfFolder));
    return { total: sum([...Object.values(sessions), ...others], (bytes) => bytes), sessions };
  }

  async create(initial: Partial<SessionState> & { setup: Setup }): Promise<Session> {
    const store = await SessionStore.create(this.#sessionsDir, { ...initial, setup: checkSetup(initial.setup) });
    return this.#track(store.state.id, store);
  }

  /** Creates a session with its engine loaded and its history imported. If that fails, nothing is left behind. */
  async start(
    initial: Partial<SessionState> & { setup: Setup },
    history?: string | HistoryPoint,
    { mayLackEngine = false } = {},
  ): Promise<Session> {
    const session = await this.create(initial);
    try {
      // A front end that watches plugins shows what is wrong with the others, and loads them once they are mended.
      await session.configure(mayLackEngine ? {} : { engine: session.store.setup.engine }, {
        strict: !this.#shared.frontEnd.watchPlugins,
      });
      if (history) await session.importHistory(history);
      return session;
    } catch (error) {
      await this.delete(session.id);
      throw error;
    }
  }

  async open(id: string): Promise<Session> {
    if (isFileId(id)) throw new InputError("A file is only read. Choose “Go on from here” to go on from it.");
    do await Promise.all([this.#closing.get(id), this.#deleting.get(id)?.catch(() => undefined)]);
    while (this.#deleting.has(id));
    if (this.#closed) throw new InputError("Turnscope is closing");
    return this.#open.get(id) ?? this.#track(id, SessionStore.open(this.#dirOf(id)));
  }

  /** Reads an open file, or a session's recording whether or not the session is open. */
  async query<Name extends QueryName>(id: string, name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    const { recordings } = this.#shared;
    if (isFileId(id)) return recordings.queryFile(id, name, args);
    return recordings.query(recordingFileIn(this.#dirOf(id)), name, args);
  }

  async setPins(id: string, pins: string[]): Promise<void> {
    if (isFileId(id)) this.files.setPins(id, pins);
    else await (await this.open(id)).setPins(pins);
  }

  async previewExport(id: string, masks: string[], range: PreviewRange): Promise<ExportPreview> {
    if (isFileId(id)) return this.files.previewExport(id, masks, range);
    const dir = this.#dirOf(id);
    const { title, pins } = readSessionState(dir);
    return this.#shared.recordings.previewExport(recordingFileIn(dir), { title, pins, masks }, range);
  }

  /** Writes a session or an open file into an empty file, without credentials or `masks`, and returns what remains of those. */
  async export(id: string, masks: string[], target: string): Promise<Remainder[]> {
    if (isFileId(id)) return this.files.writeExport(id, masks, target);
    const dir = this.#dirOf(id);
    const { title, pins } = readSessionState(dir);
    return this.#shared.recordings.writeExport(recordingFileIn(dir), { title, pins, masks }, target);
  }

  async closeSession(id: string): Promise<void> {
    const opening = this.#open.get(id);
    if (opening && this.#open.delete(id)) {
      this.#live.delete(id);
      const closing = opening.catch(() => undefined).then((session) => session?.close());
      this.#closing.set(
        id,
        closing.finally(() => this.#closing.delete(id)),
      );
    }
    await this.#closing.get(id);
  }

  /**
   * Deletes whatever is listed, even if it cannot be opened, unless it is protected or another process is using it.
   * Its rollouts go with it and, `thoroughly`, what Codex's databases hold of its threads.
   */
  delete(id: string, { thoroughly = false } = {}): Promise<void> {
    const deleting = this.#deleting.get(id) ?? this.#remove(id, thoroughly).finally(() => this.#deleting.delete(id));
    this.#deleting.set(id, deleting);
    return deleting;
  }

  /** Talks to Codex outside any session, under its own sign-in. Nothing of it is recorded. */
  async withCodex<T>(setup: Setup, work: (lease: Lease) => Promise<T>): Promise<T> {
    return this.withLease(launchFor(setup, undefined, this.#shared.codexHome), work);
  }

  /** As `withCodex`, with any app-server. */
  async withLease<T>(launch: Launch, work: (lease: Lease) => Promise<T>): Promise<T> {
    const lease = this.#shared.codexPool.lease(launch, () => undefined);
    try {
      return await work(lease);
    } finally {
      await lease.release();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#open.keys(), ...this.#closing.keys()].map((id) => this.closeSession(id)));
    const { codexPool, offlineModel, recordings } = this.#shared;
    await Promise.all([codexPool.close(), offlineModel.stop(), recordings.stop()]);
  }

  /** It needs no room on the disk. */
  async #remove(id: string, thoroughly: boolean): Promise<void> {
    // A folder that was copied or renamed by hand is listed under a name that is no id.
    const dir = readdirSync(this.#sessionsDir).includes(id) ? join(this.#sessionsDir, id) : this.#dirOf(id);
    if (await this.#canBeReleased(id, dir)) requireUnprotected(readSessionState(dir), "be deleted");
    await this.closeSession(id);
    requireUnheld(dir);
    await deleteOwnThreads(dir, this.#shared, thoroughly);
    await this.#shared.recordings.close(recordingFileIn(dir));
    await rm(dir, { recursive: true });
  }

  /** Releasing a supervised chat opens it, so one that cannot be opened could otherwise never be deleted. */
  async #canBeReleased(id: string, dir: string): Promise<boolean> {
    try {
      if (!protectsBinding(readSessionState(dir))) return false;
      await (this.#open.get(id) ?? this.#track(id, SessionStore.open(dir)));
      return true;
    } catch {
      return false;
    }
  }

  #track(id: string, store: SessionStore): Promise<Session> {
    const session = Session.start(store, this.#shared).catch(async (error: unknown) => {
      await store.close();
      throw error;
    });
    this.#open.set(id, session);
    session.then(
      (started) => this.#open.get(id) === session && this.#live.set(id, started),
      () => this.#open.delete(id),
    );
    return session;
  }

  #dirOf(id: string): string {
    if (!this.has(id)) throw new NoSuchSession(`There is no session ${id} in ${this.home}`);
    return join(this.#sessionsDir, id);
  }
}
