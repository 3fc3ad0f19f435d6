import { basename, join } from "node:path";
import { setImmediate as nextTask } from "node:timers/promises";
import { messageOf } from "../../support/errors.ts";
import { namesIn, stampOf } from "../../support/files.ts";
import { RolloutImporter } from "../codex/importer.ts";
import { withoutBulk } from "../index/abridging.ts";
import type { Event, IndexedFile } from "../index/file-index.ts";
import type { Importer } from "../index/importer.ts";
import { LineFile } from "../index/line-file.ts";
import type { Snapshots } from "../index/snapshots.ts";
import { unpack } from "../known/candidate.ts";
import { pair } from "../source/pairing.ts";
import { withRuns } from "../spool/joining.ts";
import { placesIn } from "../spool/records.ts";
import { withRequests } from "../spool/requests.ts";
import { Spool, spoolFilesOf, type Run } from "../spool/spool.ts";
import { traceRootOf } from "./recorder-status.ts";
import { TracedRequests, tracesOf } from "./traced-requests.ts";

export interface LayerPlaces {
  /** Outside a state folder, a session can have only rollouts. */
  stateDir?: string;
  rolloutsOf(threadId: string): string[];
  /** For a reader that needs no text, and so neither the tools' results nor Codex's trace. */
  onlyCounts?: boolean;
}

/** The files in which the recorder and Codex's trace have something of a session. */
export function recordsOf(
  stateDir: string,
  sessionId: string,
  threadIds: string[],
  list = namesIn,
): { spool: string[]; traces: ReturnType<typeof tracesOf> } {
  const traces = threadIds.length > 0 ? tracesOf(traceRootOf(stateDir), threadIds, list) : [];
  const { spool } = placesIn(stateDir);
  return { spool: spoolFilesOf(spool, sessionId, list(spool)), traces };
}

/** All that there is of a session beside its transcript: its rollouts, the recorder's calls and Codex's trace. */
export class SessionLayers implements Disposable {
  readonly #places: LayerPlaces;
  readonly #snapshots: Snapshots;
  readonly #spool = new Spool();
  readonly #requests: TracedRequests;
  /** By path. A text says why that one cannot be read. */
  readonly #rollouts = new Map<string, Importer | string>();
  /** Of each file, from just before it was read. */
  #stamps = new Map<string, string>();

  constructor(places: LayerPlaces, snapshots: Snapshots) {
    this.#places = places;
    this.#snapshots = snapshots;
    this.#requests = new TracedRequests(() => snapshots.newPath());
  }

  get hasNews(): boolean {
    return [...this.#stamps].some(([path, stamp]) => stampOf(path) !== stamp);
  }

  /** Those that could be read, by path. */
  get rollouts(): Map<string, Importer> {
    return new Map([...this.#rollouts].flatMap(([path, each]) => (typeof each === "string" ? [] : [[path, each]])));
  }

  get files(): LineFile[] {
    return [...this.rollouts.values()].flatMap(({ files }) => files);
  }

  get runs(): Run[] {
    return this.#spool.runs;
  }

  get warnings(): string[] {
    const ofRollouts = [...this.#rollouts].flatMap(([path, each]) =>
      (typeof each === "string" ? [each] : each.warnings).map((warning) => `${basename(path)}: ${warning}`),
    );
    return [...ofRollouts, ...this.#spool.warnings, ...this.#requests.warnings];
  }

  /** Reads what is new. The transcript goes first, so that these hold at least what it tells of. */
  async readOn(sessionId: string, transcript: Importer): Promise<void> {
    const [stamps, threadIds, { stateDir }] = [
      new Map<string, string>(),
      [...(transcript.threadIds ?? [])],
      this.#places,
    ];
    const noted = (path: string): string => (stamps.set(path, stampOf(path)), path);
    for (const path of threadIds.flatMap((id) => this.#places.rolloutsOf(id))) await this.#readRollout(noted(path));
    if (stateDir !== undefined) {
      noted(placesIn(stateDir).spool);
      const { spool, traces } = recordsOf(stateDir, sessionId, this.#places.onlyCounts ? [] : threadIds);
      for (const _ of this.#spool.read(spool.map(noted))) await this.#pause();
      for (const { dir } of traces) noted(join(dir, "trace.jsonl"));
      await this.#requests.read(traces);
    }
    this.#stamps = stamps;
  }

  /** A transcript's events with all that these add. */
  over(alone: IndexedFile, now = Date.now(), runs = this.runs): { events: Event[]; pairedTurns?: number } {
    const threads = [...this.rollouts.values()].map((each) => each.conversation());
    const { conversation = alone, pairedTurns } = threads.length > 0 ? pair(alone, threads) : {};
    const requested = withRequests(this.#requests.into(conversation.events), this.#spool.requests);
    return { events: withRuns(requested, runs, now), pairedTurns };
  }

  [Symbol.dispose](): void {
    for (const each of [...this.rollouts.values(), this.#spool, this.#requests]) each[Symbol.dispose]();
  }

  async #readRollout(path: string): Promise<void> {
    const unpacked = (file: string): Promise<string> => unpack(file, this.#snapshots);
    const [known, abridge] = [this.#rollouts.get(path), this.#places.onlyCounts ? withoutBulk : undefined];
    try {
      const importer =
        known ?? (await RolloutImporter.open(path, new LineFile(await unpacked(path), { abridge }), unpacked));
      this.#rollouts.set(path, importer);
      if (typeof importer === "string") return;
      while (importer.scan()) await this.#pause();
      if (importer.id === undefined && importer.conversation().events.length === 0 && importer.warnings.length > 0)
        throw new Error(importer.warnings[0]);
    } catch (error) {
      this.#snapshots.signal.throwIfAborted();
      this.rollouts.get(path)?.[Symbol.dispose]();
      this.#rollouts.set(path, `It cannot be read: ${messageOf(error)}`);
    }
  }

  async #pause(): Promise<void> {
    await nextTask();
    this.#snapshots.signal.throwIfAborted();
  }
}
