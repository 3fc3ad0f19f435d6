import { basename } from "node:path";
import { setImmediate as nextTask } from "node:timers/promises";
import { Conversation, conversationOf } from "../../analysis/conversation/conversation.ts";
import { ledgerOf, priced } from "../../analysis/ledger/ledger.ts";
import { purchasesOf, type Purchases } from "../../analysis/purchases/purchases.ts";
import { search } from "../../analysis/views/search.ts";
import type { Call } from "../../domain/calls.ts";
import { detect, ForeignFileError, requireRegularFile, type Detected } from "../../formats/detect.ts";
import type { Importer } from "../../formats/index/importer.ts";
import { DatabaseInPlace } from "../../formats/index/in-place.ts";
import { AS_WRITTEN } from "../../formats/index/reading.ts";
import { Snapshots } from "../../formats/index/snapshots.ts";
import type { StoredSession } from "../../formats/index/status.ts";
import { Candidate } from "../../formats/known/candidate.ts";
import { openclawStore } from "../../formats/known/openclaw-store.ts";
import { turnscopeSpool } from "../../formats/known/turnscope-spool.ts";
import { importerOf } from "../../formats/open-file.ts";
import { checksumOf, extractSession, sessionsIn, withoutRewound } from "../../formats/openclaw/store.ts";
import { FileSource } from "../../formats/source/file-source.ts";
import { NO_SESSION } from "../../formats/spool/records.ts";
import { strayCallsIn } from "../../formats/spool/requests.ts";
import { Spool } from "../../formats/spool/spool.ts";
import { SessionLayers } from "../../formats/watch/session-layers.ts";
import { sum } from "../../support/basics.ts";
import { InputError } from "../../support/errors.ts";
import { addSecret, masked } from "../../support/secrets.ts";
import { switchesIn, type BilledSession } from "./billed.ts";
import { packed } from "./packed-calls.ts";
import { reasonOf } from "./reason.ts";
import type { FoundSession, ScannedSession } from "./scanned.ts";
import { summaryOf, titleOf } from "./summary.ts";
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
  stored?: Pick<StoredSession, "id" | "key" | "label"> & { path: string };
}

interface OpenSession extends Pick<ScannedSession, "messages" | "bytes"> {
  found: Omit<FoundSession, "title">;
  conversation: Conversation;
  isFork?: boolean;
}

/** Reads sessions one at a time, each with its layers. Its errors are reasons to list. */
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

  /** Undefined for a file of another kind, as with the others. */
  examine(job: Job): Promise<ScannedSession | undefined> {
    return this.#read(job, ({ found, conversation, messages, bytes }) => {
      const { search: text } = this.#context;
      const { lastActiveAt = Math.floor(job.file.modifiedAt), ...summary } = summaryOf(conversation, job.stored?.label);
      const matches = text === undefined ? undefined : search(conversation, { text, limit: LISTED_MATCHES });
      return { ...found, lastActiveAt, messages, bytes, ...masked({ ...summary, matches }) };
    });
  }

  async bill(job: Job): Promise<BilledSession | undefined> {
    if (job.file.isSpool)
      return this.#readStrays(job, (found, calls) => ({ ...found, calls: packed(calls), switches: [] }));
    return this.#read(
      job,
      ({ found, conversation, isFork }) => ({
        ...found,
        title: titleOf(conversation, job.stored?.label),
        isFork,
        calls: packed(ledgerOf(conversation), isFork),
        switches: switchesIn(conversation),
      }),
      { onlyCounts: true },
    );
  }

  /** What the calls with these ids bought. */
  async purchases(job: Job, ids: number[]): Promise<Purchases | undefined> {
    const wanted = new Set(ids);
    const among = (calls: Call[]): Call[] => calls.filter(({ id }) => wanted.has(id));
    const bought = job.file.isSpool
      ? this.#readStrays(job, (_found, calls) => purchasesOf(among(calls)))
      : await this.#read(job, ({ conversation }) => purchasesOf(among(ledgerOf(conversation)), conversation));
    return bought && masked(bought);
  }

  async #read<T>(job: Job, take: (session: OpenSession) => T, { onlyCounts = false } = {}): Promise<T | undefined> {
    const { file, stored } = job;
    const { path, gateway } = file;
    await using snapshots = new Snapshots(this.#context.snapshotsDir, this.#stopping.signal);
    using opened = new DisposableStack();
    try {
      const detected = await detectIn(job, snapshots);
      if (detected.format.holds === "recording") return undefined;
      const own = await this.#readAll(opened.use(await importerOf(path, detected, snapshots, onlyCounts)));
      const [session, key] = [stored?.id ?? own.id ?? basename(path), stored?.key || undefined];
      // A rollout that cannot be read is left unpaired, and so is tried alone and listed with its reason.
      const rolloutsOf = (id: string): string[] => this.#context.rollouts.get(id) ?? [];
      const layers = opened.use(new SessionLayers({ stateDir: file.stateDir, rolloutsOf, onlyCounts }, snapshots));
      await layers.readOn(session, own);
      const warnings = [...file.secrets.warnings, ...own.warnings, ...layers.warnings].slice(0, LISTED_WARNINGS);
      const [alone, bytes] = [own.conversation(), sum([own, layers], bytesReadBy)];
      const source = new FileSource({ ...layers.over(alone), around: { ...detected.around, gateway } }, bytes, {
        onlyToJudge: true,
        // Only its title is shown, and masking all its prompts would take as long as the rest.
        veil: onlyCounts ? AS_WRITTEN : masked,
      });
      const found = {
        path,
        session,
        format: detected.format.id,
        agent: agentOf(key, path),
        stateDir: file.stateDir,
        threadIds: [...(own.threadIds ?? [])],
        pairedWith: [...layers.rollouts.keys()],
        ...masked({ key, warnings }),
      };
      return take({
        found,
        conversation: conversationOf(source),
        messages: alone.messageCount,
        bytes,
        isFork: own.isFork,
      });
    } catch (error) {
      if (error instanceof ForeignFileError && !file.mustHoldSession) return undefined;
      throw new InputError(reasonOf(error));
    } finally {
      this.#context.gauge[0] = 0;
    }
  }

  /** A file of the spool whose calls are in no transcript. */
  #readStrays<T>({ file: { path, gateway, stateDir } }: Job, take: (found: FoundSession, calls: Call[]) => T): T {
    using spool = Spool.of([path]);
    const { id: session = NO_SESSION, key } = spool.session ?? {};
    const about = {
      path,
      session,
      format: turnscopeSpool.id,
      agent: agentOf(key, ""),
      stateDir,
      title: "",
      threadIds: [],
      pairedWith: [],
    };
    const calls = priced(strayCallsIn(spool), gateway?.prices, { kind: "utility", rootId: 0 });
    return take({ ...about, ...masked({ key, warnings: spool.warnings.slice(0, LISTED_WARNINGS) }) }, calls);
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

const agentOf = (key: string | undefined, path: string): string | undefined =>
  AGENT_IN_KEY.exec(key ?? "")?.[1] ?? AGENT_IN_PATH.exec(path)?.[1];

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
