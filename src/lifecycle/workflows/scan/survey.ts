import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { DatabaseInPlace } from "../../formats/index/in-place.ts";
import { Snapshots } from "../../formats/index/snapshots.ts";
import type { StoredSession } from "../../formats/index/status.ts";
import { codexRollout } from "../../formats/known/codex-rollout.ts";
import { openclawStore } from "../../formats/known/openclaw-store.ts";
import { usualCodexHome, usualStateDirs } from "../../formats/openclaw/state-paths.ts";
import { spoolPrefixOf } from "../../formats/spool/records.ts";
import { recordsOf } from "../../formats/watch/session-layers.ts";
import { sum } from "../../support/basics.ts";
import { derivedByKey } from "../../support/derived.ts";
import { InputError } from "../../support/errors.ts";
import { namesIn, stampOf } from "../../support/files.ts";
import { snapshotsDirIn } from "../../support/installation.ts";
import { knownSecrets } from "../../support/secrets.ts";
import { digest } from "../../support/values.ts";
import { ScanCache, type KnownFile, type KnownSession } from "./cache.ts";
import type { Job, SessionReader } from "./reader.ts";
import { Readers, type Reader, type StartReader } from "./readers.ts";
import { reasonOf } from "./reason.ts";
import type { FoundSession, ScanProgress, ScanResult, Unreadable } from "./scanned.ts";
import { walk, type FoundFile } from "./walk.ts";

export interface ScanRequest {
  /** Absolute paths. Without any, the usual folders. */
  folders: string[];
  search?: string;
}

type StoreListing = Awaited<ReturnType<SessionReader["listStore"]>>;

function requireFolders(asked: string[]): string[] {
  const missing = asked.find((folder) => !existsSync(folder));
  if (missing !== undefined) throw new InputError(`${missing}: no such folder`);
  const usual = [...usualStateDirs(), usualCodexHome()];
  const folders = asked.length > 0 ? asked : usual.filter((folder) => existsSync(folder));
  if (folders.length === 0) throw new InputError(`Neither ${usual.join(" nor ")} exists. Name a folder to scan.`);
  return [...new Set(folders)];
}

/** What is asked of each session. */
export interface Reading<Session> {
  /** The name of its cache, and what would make that stale. */
  cache: { name: string; basis: unknown };
  read(reader: Reader, job: Job): Promise<Session | undefined>;
  /** Leaves out what may not be cached. */
  toKeep?(session: Session): Session;
  /** It also takes the recorder's files that belong to no session that was found. */
  takesStrays?: boolean;
}

/** Once for each pass, and not for each of its sessions. */
const listingOf = derivedByKey((_survey: object, dir: string) => namesIn(dir));

/** One pass over the sessions in some folders, each with its layers. It only reads them. */
export class Survey<Session extends FoundSession> {
  /** The state folders among them. */
  stateDirs: string[] = [];
  readonly #reading: Reading<Session>;
  readonly #start?: StartReader;
  readonly #request: ScanRequest;
  readonly #home: string;
  readonly #signal: AbortSignal;
  #readers: Readers;
  /** What each file holds, once that is known. */
  readonly #held = new Map<FoundFile, KnownSession<Session>[]>();
  /** The share of each file that needs no more reading. */
  readonly #done = new Map<FoundFile, number>();
  readonly #rollouts = new Map<string, FoundFile[]>();
  readonly #read = new Set<Session>();
  #cache!: ScanCache<Session>;
  #files: FoundFile[] = [];
  #byPath = new Map<string, FoundFile>();
  #unreadable: Unreadable[] = [];

  constructor(
    reading: Reading<Session>,
    request: ScanRequest,
    { home, signal }: { home: string; signal: AbortSignal },
    start?: StartReader,
  ) {
    this.#reading = reading;
    this.#start = start;
    this.#request = request;
    this.#home = home;
    this.#signal = signal;
    this.#readers = new Readers(signal, start);
  }

  get progress(): ScanProgress {
    const done = [...this.#done];
    const bytes = sum(done, ([file, share]) => file.bytes * share) + this.#readers.bytesRead;
    return {
      done: done.filter(([, share]) => share === 1).length,
      total: this.#files.length,
      share: Math.min(1, bytes / (sum(this.#files, (file) => file.bytes) || 1)),
    };
  }

  /** When it is stopped, it resolves with what it has seen so far. */
  async run(): Promise<ScanResult<Session>> {
    const folders = requireFolders(this.#request.folders);
    await using reading = new AsyncDisposableStack();
    reading.use(this.#readers);
    const { name, basis } = this.#reading.cache;
    const [found, cache] = await Promise.all([
      walk(folders, this.#signal),
      ScanCache.read<Session>(join(this.#home, name), basis),
    ]);
    [this.#files, this.#unreadable, this.#cache] = [found.files, found.unreadable, cache];
    [this.#byPath, this.stateDirs] = [new Map(found.files.map((file) => [file.path, file])), [...found.entered]];

    const {
      stores = [],
      rollouts = [],
      others = [],
    } = Object.groupBy(found.files, ({ isDatabase, threadId }) =>
      isDatabase ? "stores" : threadId ? "rollouts" : "others",
    );
    for (const file of rollouts) this.#noteRollout(file.threadId, file);
    await this.#examineFiles(others);
    // A rollout that was renamed shows its thread only once it is read, and a session may turn out to go with it.
    for (const [file, [known]] of this.#held)
      if (known?.scanned.format === codexRollout.id) this.#noteRollout(known.scanned.session, file);
    await this.#readFiles(others.filter((file) => this.#held.get(file)?.some((known) => !this.#isPaired(known))));
    for (const store of stores) await this.#examineStore(store);
    await this.#examineFiles(rollouts.filter((file) => !this.#done.has(file)));
    if (this.#reading.takesStrays) await this.#examineStrays(await found.spools());
    await reading.disposeAsync();
    await cache.save();

    const all = [...this.#held.values()].flat().map(({ scanned }) => scanned);
    const paired = new Set(all.flatMap(({ pairedWith }) => pairedWith));
    const sessions = all.filter(({ path }) => !paired.has(path));
    return {
      folders,
      sessions,
      unreadable: this.#unreadable.toSorted((a, b) => (a.path < b.path ? -1 : 1)),
      read: sessions.filter((each) => this.#read.has(each)).length,
      interrupted: this.#signal.aborted,
    };
  }

  /** After `run`, asks something more of some of its sessions. One that can no longer be read is left out. */
  async revisit(
    sessions: Session[],
    work: (reader: Reader, job: Job, session: Session) => Promise<void>,
  ): Promise<void> {
    await using _readers = (this.#readers = new Readers(this.#signal, this.#start));
    const visit = async (reader: Reader, session: Session): Promise<void> => {
      const { path, session: id, key = "", format } = session;
      const [file, stored] = [this.#byPath.get(path), format === openclawStore.id ? { id, key, path } : undefined];
      if (file) await work(reader, { file, stored }, session);
    };
    await this.#each(sessions, visit, () => undefined);
  }

  async #examineStrays(spools: FoundFile[]): Promise<void> {
    const nameOf = (stateDir: string | undefined, id: string): string => `${stateDir} ${spoolPrefixOf(id)}`;
    const taken = new Set(
      [...this.#held].flatMap(([{ stateDir }, all]) => all.map(({ scanned }) => nameOf(stateDir, scanned.session))),
    );
    const strays = spools.filter(
      ({ path, stateDir }) => !taken.has(nameOf(stateDir, basename(path).split(".")[0] ?? "")),
    );
    this.#files.push(...strays);
    for (const file of strays) this.#byPath.set(file.path, file);
    await this.#examineFiles(strays);
  }

  async #examineFiles(files: FoundFile[]): Promise<void> {
    const changed: FoundFile[] = [];
    for (const file of files) {
      const known = this.#recall(file);
      if (known?.version === file.version) this.#hold(file, known.sessions);
      else changed.push(file);
    }
    await this.#readFiles(changed);
  }

  #readFiles(files: FoundFile[]): Promise<void> {
    const read = async (reader: Reader, file: FoundFile): Promise<void> => {
      const scanned = await this.#reading.read(reader, { file });
      this.#learn(file, scanned ? [this.#known(scanned, file.version)] : [], file.version);
    };
    return this.#each(files, read, (file, error) => this.#fail(file, error));
  }

  async #examineStore(file: FoundFile): Promise<void> {
    const { version, sessions: earlier = [] } = this.#recall(file) ?? {};
    const valid = earlier.filter((known) => this.#isPaired(known));
    if (version === file.version && valid.length === earlier.length) return this.#hold(file, earlier);

    await using snapshots = new Snapshots(snapshotsDirIn(this.#home), this.#signal);
    const store: { path: string; listing?: StoreListing } = { path: file.path };
    const list = async (reader: Reader): Promise<void> => {
      store.path = await new DatabaseInPlace(file.path, snapshots).readablePath();
      store.listing = await reader.listStore({ ...file, path: store.path });
    };
    await this.#each([file], list, (_file, error) => this.#fail(file, error));
    const { path, listing } = store;
    if (!listing) return;

    const { length } = listing;
    const byId = new Map(valid.map((known) => [known.scanned.session, known]));
    const [sessions, changed]: [KnownSession<Session>[], { stored: StoredSession; version: string }[]] = [[], []];
    for (const { session: stored, checksum } of listing) {
      const [known, now] = [
        byId.get(stored.id),
        digest([stored.key, stored.label, stored.entryCount, checksum, file.secrets.version, file.gateway]),
      ];
      if (known?.version === now) sessions.push(known);
      else changed.push({ stored, version: now });
    }
    await this.#each(
      changed,
      async (reader, { stored, version: now }) => {
        const scanned = await this.#reading.read(reader, { file, stored: { ...stored, path } });
        if (scanned) sessions.push(this.#known(scanned, now));
        this.#done.set(file, sessions.length / length);
      },
      ({ stored }, error) => this.#unreadable.push({ path: file.path, session: stored.id, reason: reasonOf(error) }),
    );
    this.#learn(file, sessions, sessions.length === length ? file.version : undefined);
  }

  async #each<Task>(
    jobs: Task[],
    work: (reader: Reader, job: Task) => Promise<void>,
    onFailure: (job: Task, error: unknown) => void,
  ): Promise<void> {
    if (jobs.length === 0) return;
    const context = {
      snapshotsDir: snapshotsDirIn(this.#home),
      rollouts: new Map([...this.#rollouts].map(([threadId, files]) => [threadId, files.map(({ path }) => path)])),
      search: this.#request.search,
      secrets: knownSecrets(),
    };
    await this.#readers.read(jobs, context, work, onFailure);
  }

  /** The cache holds no session's text, so a search reads them all. */
  #recall({ path }: FoundFile): KnownFile<Session> | undefined {
    const known = this.#cache.get(path);
    return this.#request.search === undefined || known?.sessions.length === 0 ? known : undefined;
  }

  #known(scanned: Session, version: string): KnownSession<Session> {
    this.#read.add(scanned);
    return { version, partners: this.#partnersOf(scanned), scanned };
  }

  #learn(file: FoundFile, sessions: KnownSession<Session>[], version: string | undefined): void {
    const kept = sessions.map((known) => ({
      ...known,
      scanned: this.#reading.toKeep?.(known.scanned) ?? known.scanned,
    }));
    this.#cache.set(file.path, { version, sessions: kept });
    this.#hold(file, sessions);
  }

  /** The rollouts that its sessions were read with are done too. */
  #hold(file: FoundFile, sessions: KnownSession<Session>[]): void {
    this.#held.set(file, sessions);
    this.#done.set(file, 1);
    for (const { scanned } of sessions.filter((known) => this.#isPaired(known))) {
      for (const rollout of this.#rolloutsOf(scanned))
        if (scanned.pairedWith.includes(rollout.path)) this.#done.set(rollout, 1);
    }
  }

  #fail(file: FoundFile, error: unknown): void {
    this.#held.delete(file);
    this.#cache.set(file.path, { sessions: [] });
    this.#done.set(file, 1);
    this.#unreadable.push({ path: file.path, reason: reasonOf(error) });
  }

  /** A thread that was reverted has several. Of copies of one, the first and so the largest counts. */
  #noteRollout(threadId: string | undefined, file: FoundFile): void {
    const known = this.#rollouts.get(threadId ?? "") ?? [];
    const revisionOf = ({ path }: FoundFile): string | undefined => /_([\da-f-]{36})\./.exec(basename(path))?.[1];
    if (threadId !== undefined && !known.some((each) => revisionOf(each) === revisionOf(file)))
      this.#rollouts.set(threadId, [...known, file]);
  }

  #rolloutsOf({ threadIds }: Session): FoundFile[] {
    return threadIds.flatMap((threadId) => this.#rollouts.get(threadId) ?? []);
  }

  #partnersOf(scanned: Session): string {
    const stateDir = this.#byPath.get(scanned.path)?.stateDir;
    const { spool = [], traces = [] } = stateDir
      ? recordsOf(stateDir, scanned.session, scanned.threadIds, (dir) => listingOf(this, dir))
      : {};
    const records = [...spool, ...traces.map(({ dir }) => join(dir, "trace.jsonl"))].map(stampOf);
    return digest([this.#rolloutsOf(scanned).map(({ path, version }) => [path, version]), records]);
  }

  /** Whether it was read with its rollouts and records as they are now. */
  #isPaired({ scanned, partners }: KnownSession<Session>): boolean {
    return partners === this.#partnersOf(scanned);
  }
}
