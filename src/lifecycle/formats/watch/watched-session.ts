import { setImmediate as nextTask } from "node:timers/promises";
import { sum } from "../../support/basics.ts";
import { InputError } from "../../support/errors.ts";
import type { Item } from "../index/file-index.ts";
import type { Importer } from "../index/importer.ts";
import { LineFile } from "../index/line-file.ts";
import type { Snapshots } from "../index/snapshots.ts";
import { cannotShowWatched, type FileRequest, type FileStatus } from "../index/status.ts";
import { gatewaySetupOf } from "../openclaw/gateway-setup.ts";
import { SessionImporter } from "../openclaw/importer.ts";
import { learnSecretsAround } from "../openclaw/state-secrets.ts";
import { chooseSession } from "../openclaw/store.ts";
import type { CopiedHistory, OpenFile } from "../opened.ts";
import { FileSource } from "../source/file-source.ts";
import { runsUntil } from "./running.ts";
import { SessionLayers } from "./session-layers.ts";
import { StateFolder } from "./state-folder.ts";
import type { FollowedLines, ListedSession } from "./transcripts.ts";

const PICKABLE_SESSIONS = 200;

async function scanAll(importer: Importer): Promise<void> {
  while (importer.scan()) await nextTask();
}

/** One session of a state folder, with all that is there of it: its rollouts, the recorder's calls and Codex's trace. */
export class WatchedSession implements OpenFile {
  readonly canReadOn = true;
  source!: FileSource;
  status!: FileStatus;
  readonly #folder: StateFolder;
  readonly #snapshots: Snapshots;
  readonly #layers: SessionLayers;
  #listed: ListedSession;
  #unlearnt: string[] = [];
  /** When the last reading began. What is shown is how things stood then. */
  #readAt = 0;
  #transcript?: { lines: FollowedLines; importer: SessionImporter };
  /** How things stood before the last reading, and when time alone will change what it showed. */
  #read?: { version: string; holdsUntil: number };

  /** The session that was asked for or, by default, the one that was active last. */
  static async in({ path, session }: FileRequest, snapshots: Snapshots): Promise<WatchedSession> {
    const folder = new StateFolder(path, snapshots);
    const sessions = await folder.sessions();
    if (sessions.length === 0) throw new InputError(folder.problems[0] ?? `${path} holds no session yet`);
    return WatchedSession.open(folder, chooseSession(sessions, session), snapshots);
  }

  static async open(folder: StateFolder, listed: ListedSession, snapshots: Snapshots): Promise<WatchedSession> {
    using opening = new DisposableStack();
    const session = opening.use(new WatchedSession(folder, listed, snapshots));
    await session.readOn();
    opening.move();
    return session;
  }

  private constructor(folder: StateFolder, listed: ListedSession, snapshots: Snapshots) {
    this.#folder = folder;
    this.#listed = listed;
    this.#snapshots = snapshots;
    const rolloutsOf = (threadId: string): string[] => folder.rolloutsOf(this.#listed, threadId);
    this.#layers = new SessionLayers({ stateDir: folder.dir, rolloutsOf }, snapshots);
  }

  /** `listed` spares a look at the folder to a caller that has just had one. */
  async hasNews(listed?: ListedSession): Promise<boolean> {
    const { agent, id } = this.#listed;
    const now = listed ?? (await this.#folder.sessions()).find((each) => each.id === id && each.agent === agent);
    if (!now) throw new InputError("OpenClaw no longer has this session. This is what it last held.");
    this.#listed = now;
    const { version, holdsUntil = 0 } = this.#read ?? {};
    return now.version !== version || Date.now() >= holdsUntil || this.#layers.hasNews;
  }

  async readOn(): Promise<void> {
    const { id, version } = this.#listed;
    [this.#read, this.#readAt] = [undefined, Date.now()];
    this.#unlearnt = learnSecretsAround(this.#folder.dir).warnings;
    const importer = await this.#readTranscript();
    await this.#layers.readOn(id, importer);
    this.#read = { version, holdsUntil: this.#show(importer) };
  }

  /** By id, what tells each entry from all others, wherever in whichever file it stands. */
  get marks(): Map<number, string> {
    const [roots, seen] = [this.source.roots(), new Map<string, number>()];
    const marked = this.source.eventsFrom(0).map((event, index): [number, string] => {
      // The recorder has a compaction before the transcript has its row.
      const time = event.kind === "compaction" && event.recorded ? event.startedAt : event.opening.time;
      const alike = `${this.#transcript?.importer.id} ${event.kind} ${time}`;
      seen.set(alike, (seen.get(alike) ?? 0) + 1);
      return [roots[index]?.id ?? 0, `${alike} ${seen.get(alike)}`];
    });
    return new Map(marked);
  }

  /** The id of the last entry that the session already had in full when it was listed so. */
  lastEntryOf({ entryCount, bytes, seenAt, version }: ListedSession): number {
    // A file that was rotated since then has other turns at the same places.
    const isSince = (time: number): boolean =>
      version !== this.#listed.version && time > seenAt && time <= this.#readAt;
    const isLater = ({ source, start, position }: Item): boolean =>
      !source.threadItem &&
      (bytes === undefined ? (this.#transcript?.lines.rowAt?.(position) ?? position) > entryCount : start >= bytes);
    const events = this.source.eventsFrom(0);
    const first = events.findIndex(
      (event) =>
        event.isRunning ||
        isSince(event.opening.time) ||
        isLater((event.kind === "turn" && event.items.at(-1)) || event.opening),
    );
    return this.source.roots()[(first < 0 ? events.length : first) - 1]?.id ?? 0;
  }

  history(before = Infinity): CopiedHistory {
    const { entries = [], warnings = [] } = this.#transcript?.importer.history(this.source.eventsFrom(before)) ?? {};
    return { entries, warnings: [...this.status.warnings, ...warnings] };
  }

  [Symbol.dispose](): void {
    for (const each of [this.#transcript?.importer, this.#layers]) each?.[Symbol.dispose]();
  }

  /** One that was rewritten is read anew. */
  async #readTranscript(): Promise<Importer> {
    const known = this.#transcript;
    const caughtUp = await known?.lines.catchUp(known.importer.files[0]);
    if (known && typeof caughtUp === "object") {
      if (caughtUp.voidFrom !== undefined) known.importer.forgetFrom(caughtUp.voidFrom);
      return scanAll(known.importer).then(() => known.importer);
    }
    const lines = this.#listed.keptIn.follow(this.#listed.id, () => this.#snapshots.newPath());
    if ((await lines.catchUp()) === "rewritten") throw new InputError("The store changed while it was read");
    using opening = new DisposableStack();
    const importer = opening.use(new SessionImporter(new LineFile(lines.readable, { nameLine: lines.nameLine })));
    await scanAll(importer);
    opening.move();
    this.#transcript = { lines, importer };
    // What was on show reads from the old lines, so it goes first.
    if (known) this.#show(importer, true);
    known?.importer[Symbol.dispose]();
    known?.lines.discard?.();
    return importer;
  }

  /** Returns until when that holds. */
  #show(transcript: Importer, isNew = false): number {
    const { id, key, lastRun } = this.#listed;
    const [now, alone, all] = [this.#readAt, transcript.conversation(), this.#layers.runs];
    // A run that began since the transcript was read has no turn there yet, and waits for the next reading.
    const runs = all.filter(({ startedAt }) => startedAt <= now || startedAt > Date.now());
    const { events, pairedTurns } = this.#layers.over(alone, now, runs);
    const last = events.at(-1);
    const until = last
      ? runsUntil(
          last,
          runs.findLast(({ calls }) => calls[0]?.kind !== "hook"),
          lastRun,
        )
      : 0;
    if (last && until > now) events[events.length - 1] = { ...last, isRunning: true };

    const bytes = sum([...transcript.files, ...this.#layers.files], ({ scanned }) => scanned);
    if (isNew || this.source?.isLarge !== FileSource.isLarge(bytes)) {
      const around = {
        ...this.#transcript?.lines.around,
        gateway: gatewaySetupOf(this.#folder.dir, this.#listed.agent),
      };
      this.source = new FileSource({ events: [], around }, bytes);
    }
    this.source.update(events);
    const watched = (["assembly", "request"] as const).filter((need) => this.source.has(need));
    this.status = {
      path: this.#folder.dir,
      session: id,
      format: "openclaw-state",
      formatName: "OpenClaw",
      title: key || id,
      conversationId: id,
      messageCount: alone.messageCount,
      contextMessageCount: alone.contextMessageCount,
      warnings: [...transcript.warnings, ...this.#layers.warnings, ...this.#unlearnt],
      cannotShow: cannotShowWatched(watched),
      estimated: this.source.isLarge,
      sessions: this.#folder.listed
        .slice(0, PICKABLE_SESSIONS)
        .map(({ id: each, key: itsKey, updatedAt, entryCount }) => ({ id: each, key: itsKey, updatedAt, entryCount })),
      pairedTurns,
      watched,
    };
    return runs.length < all.length ? 0 : until > now ? until : Infinity;
  }
}
