import { basename } from "node:path";
import { setImmediate as nextTask } from "node:timers/promises";
import { conversationOf } from "../../analysis/conversation/conversation.ts";
import { search } from "../../analysis/views/search.ts";
import { detect, ForeignFileError, requireRegularFile, type Detected } from "../../formats/detect.ts";
import type { Importer } from "../../formats/index/importer.ts";
import { DatabaseInPlace } from "../../formats/index/in-place.ts";
import { Snapshots } from "../../formats/index/snapshots.ts";
import type { StoredSession } from "../../formats/index/status.ts";
import { Candidate } from "../../formats/known/candidate.ts";
import { openclawStore } from "../../formats/known/openclaw-store.ts";
import { importerOf } from "../../formats/open-file.ts";
import { checksumOf, extractSession, sessionsIn, withoutRewound } from "../../formats/openclaw/store.ts";
import { FileSource } from "../../formats/source/file-source.ts";
import { SessionLayers } from "../../formats/watch/session-layers.ts";
import { sum } from "../../support/basics.ts";
import { InputError } from "../../support/errors.ts";
import { addSecret, masked } from "../../support/secrets.ts";
import { reasonOf } from "./reason.ts";
import type { ScannedSession } from "./scanned.ts";
import { summaryOf } from "./summary.ts";
import type { FoundFile } from "./walk.ts";

const LISTED_MATCHES = 5;
const LISTED_WARNINGS = 5;
/** A request to stop gets through between two spells of reading. */
const SPELL_MS = 50;
const AGENT_IN_PATH = /.*[\\/]agents[\\/]([^\\/]+)[\\/]/;
const AGENT_IN_KEY = /^agent:([^:]+):/;

export interface ReaderContext {
  snapshotsDir: string;
  /** Paths by thread id. */
  rollouts: Map<string, string[]>;
  search?: string;
  secrets: readonly string[];
  /** Shared memory, whose one number says how many bytes of the current session are read. */
  gauge: Float64Array;
}

export interface Job {
  file: FoundFile;
  /** For a session of a store, with where that can be read. */
  stored?: StoredSession & { path: string };
}

/** Reads sessions one at a time, and examines each with its rollouts. Its errors are reasons to list. */
export class SessionReader {
  readonly #stopping = new AbortController();
  #context!: ReaderContext;

  prepare(context: ReaderContext): void {
    this.#context = context;
    for (const secret of context.secrets) addSecret(secret);
  }

  stop(): void {
    this.#stopping.abort();
  }

  /** Some other program's database has no sessions. */
  async listStore({ path, mustHoldSession }: FoundFile): Promise<{ session: StoredSession; checksum: number }[]> {
    await using snapshots = new Snapshots(this.#context.snapshotsDir, this.#stopping.signal);
    const database = await (await Candidate.at(path, snapshots)).databaseWith("transcript_events");
    if (!database && mustHoldSession) throw new InputError("it is not OpenClaw's session store");
    const listing = [];
    // Each is a read of its own, so that none holds up the gateway's checkpoints for long.
    for (const session of (await database?.read((db) => withoutRewound(db, sessionsIn(db)))) ?? []) {
      listing.push({ session, checksum: (await database?.read((db) => checksumOf(db, session.id))) ?? 0 });
      await nextTask();
      this.#stopping.signal.throwIfAborted();
    }
    return listing;
  }

  /** Undefined for a file of another kind. */
  async examine(job: Job): Promise<ScannedSession | undefined> {
    const { file } = job;
    await using snapshots = new Snapshots(this.#context.snapshotsDir, this.#stopping.signal);
    try {
      const detected = await detectIn(job, snapshots);
      return detected.format.holds === "recording" ? undefined : await this.#examine(job, detected, snapshots);
    } catch (error) {
      if (error instanceof ForeignFileError && !file.mustHoldSession) return undefined;
      throw new InputError(reasonOf(error));
    } finally {
      this.#context.gauge[0] = 0;
    }
  }

  async #examine({ file, stored }: Job, detected: Detected, snapshots: Snapshots): Promise<ScannedSession> {
    const { path } = file;
    const { rollouts, search: text } = this.#context;
    using opened = new DisposableStack();
    const own = await this.#readAll(opened.use(await importerOf(path, detected, snapshots)));
    const threadIds = [...(own.threadIds ?? [])];
    const session = stored?.id ?? own.id ?? basename(path);
    // A rollout that cannot be read is left unpaired, and so is tried alone and listed with its reason.
    const places = { stateDir: file.stateDir, rolloutsOf: (id: string) => rollouts.get(id) ?? [] };
    const layers = opened.use(new SessionLayers(places, snapshots));
    await layers.readOn(session, own);
    const warnings = [...file.secrets.warnings, ...own.warnings, ...layers.warnings];

    const alone = own.conversation();
    const bytes = sum([own, layers], bytesReadBy);
    const conversation = conversationOf(new FileSource(layers.over(alone), bytes, { onlyToJudge: true }));
    const { lastActiveAt = Math.floor(file.modifiedAt), ...summary } = summaryOf(conversation, stored?.label);
    const key = stored?.key || undefined;
    return {
      path,
      session,
      format: detected.format.id,
      agent: AGENT_IN_KEY.exec(key ?? "")?.[1] ?? AGENT_IN_PATH.exec(path)?.[1],
      threadIds,
      pairedWith: [...layers.rollouts.keys()],
      lastActiveAt,
      messages: alone.messageCount,
      bytes,
      ...masked({
        key,
        ...summary,
        warnings: warnings.slice(0, LISTED_WARNINGS),
        matches: text === undefined ? undefined : search(conversation, { text, limit: LISTED_MATCHES }),
      }),
    };
  }

  async #readAll(importer: Importer): Promise<Importer> {
    const { gauge } = this.#context;
    const [earlier = 0] = gauge;
    for (let began = performance.now(); importer.scan();) {
      if (performance.now() - began < SPELL_MS) continue;
      gauge[0] = earlier + bytesReadBy(importer);
      await nextTask();
      this.#stopping.signal.throwIfAborted();
      began = performance.now();
    }
    return importer;
  }
}

const bytesReadBy = ({ files }: Pick<Importer, "files">): number => sum(files, ({ scanned }) => scanned);

async function detectIn({ file: { path }, stored }: Job, snapshots: Snapshots): Promise<Detected> {
  if (!stored) {
    requireRegularFile(path);
    return detect(path, undefined, snapshots);
  }
  const lines = await new DatabaseInPlace(stored.path, snapshots).read((db) =>
    extractSession(db, stored.id, snapshots),
  );
  return { format: openclawStore, ...lines };
}
