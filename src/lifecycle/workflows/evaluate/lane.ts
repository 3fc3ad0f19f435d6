import { readFileSync, writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { conversationOf } from "../../analysis/conversation/conversation.ts";
import { goingRatesOf } from "../../analysis/ledger/session-bill.ts";
import type { Pricing } from "../../domain/pricing.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { SpanEvent } from "../../domain/spans.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import { FollowedFile } from "../../formats/followed-file.ts";
import type { FileRequest } from "../../formats/index/status.ts";
import { StoredRecording } from "../../recording/stored.ts";
import { CodexPool } from "../../runtime/harness/codex/pool.ts";
import { OfflineModel } from "../../runtime/offline-model/offline-model.ts";
import { SessionStore } from "../../runtime/store/store.ts";
import { MASK } from "../../support/credentials.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { snapshotsDirIn } from "../../support/installation.ts";
import { addSecret, mask, masked } from "../../support/secrets.ts";
import { digestText } from "../../support/values.ts";
import { conditionsOf, type Conditions } from "./conditions.ts";
import { Player, type PlayedSession, type Stage } from "./play/player.ts";
import { WatchingRecorder } from "./play/watching-recorder.ts";
import { playbookOf, turnsOf, type Playbook } from "./playbook.ts";
import { ranOn, realCostOf, type RanOn, type RealCost } from "./ran-on.ts";
import type { EvaluatedSession, Loss, Miss } from "./report.ts";
import { StandIns, unnumbered } from "./stand-ins.ts";
import { AnswerCache } from "./summaries/answer-cache.ts";
import { SpendingLimit, type Allowance } from "./summaries/spending.ts";
import { Summarizer } from "./summaries/summarizer.ts";

const VIEWS: Record<Loss["step"], ViewLink["view"]> = {
  assemble: "context",
  project: "step",
  "native-compaction": "compaction",
  "model-turn": "step",
};

export interface LaneContext {
  home: string;
  scratch: string;
  secrets: readonly string[];
}

export interface ReadSession extends EvaluatedSession {
  pins: string[];
  /** Each text that was sought in it, and what that reads as when it is played, if it is there. */
  spellings: [string, string | undefined][];
  /** It was stored with credentials masked. */
  hasMasks: boolean;
  warnings: string[];
  ranOn: RanOn;
  conditions?: Conditions;
  real: RealCost;
  /** The rates that its ledger shows. */
  pricing?: Pricing;
  /** The other sessions of the same store. */
  siblings: string[];
}

export interface Job extends Pick<Stage, "session" | "pins" | "questions" | "gateway"> {
  /** Of a session that some lane has read. */
  digest: string;
  path: string;
  setup: Setup;
  pricing: Pricing;
  /** The entries of the plugins that may run. */
  trusted: string[];
  spendingCounter: BigInt64Array;
  allowance?: Allowance;
  /** Shared memory, whose one number counts the turns that have been played. */
  progress?: Int32Array;
}

/** Reads sessions and plays them, one at a time. It counts tokens, so it lives in a worker. */
export class Lane {
  #stopping = new AbortController();
  #context!: LaneContext;

  prepare(context: LaneContext): void {
    this.#context = context;
    this.#stopping = new AbortController();
    for (const secret of context.secrets) addSecret(secret);
  }

  stop(): void {
    this.#stopping.abort();
  }

  /** Leaves its playbook in the scratch folder, so that every set-up gets the same turns of a file that is growing. */
  async read(request: FileRequest, sought: string[] = []): Promise<ReadSession> {
    await using followed = new FollowedFile(request, snapshotsDirIn(this.#context.home), this.#stopping.signal);
    const { source, status } = await followed.readAll();
    const { path, session, title, warnings, pins = [], sessions = [] } = status;
    const conversation = conversationOf(source);
    let playbook: Playbook;
    try {
      playbook = playbookOf(conversation.unmasked);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${path} cannot be evaluated: ${error.message}`) : error;
    }
    const standIns = new StandIns();
    const json = JSON.stringify(standIns.mask(playbook));
    const digest = digestText(unnumbered(json));
    writeFileSync(this.#fileOf(digest), json);
    const [turns, conditions] = [turnsOf(playbook), conditionsOf(conversation, playbook)];
    return {
      path,
      session,
      title,
      digest,
      pins,
      spellings: sought.map((text) => [text, standIns.spellingOf(text, playbook)]),
      hasMasks: json.includes(MASK),
      warnings,
      turns: turns.length,
      ranOn: ranOn(conversation, conditions?.runtime ?? "codex"),
      conditions,
      real: realCostOf(conversation),
      pricing: goingRatesOf(conversation),
      siblings: sessions.map(({ id }) => id).filter((id) => id !== session),
    };
  }

  async play(job: Job, lastTurn?: number): Promise<PlayedSession> {
    const onTurn = (): void => void (job.progress && Atomics.add(job.progress, 0, 1));
    return masked(await this.#withPlayer(job, new WatchingRecorder(), (player) => player.play(onTurn, lastTurn)));
  }

  /** Plays as far as a loss, into a recording, and returns where in it that is. */
  async record(job: Job, { fact, lost: { turn, step } }: Miss, file: string): Promise<ViewLink> {
    const recording = new StoredRecording(file);
    const events: SpanEvent[] = [];
    const store = (): void => recording.append(events.splice(0));
    try {
      const recorder = new WatchingRecorder((event) => events.push(event));
      const isHeld = await this.#withPlayer(job, recorder, (player) =>
        player.play(store, turn).then(() => player.holds(fact)),
      );
      if (isHeld && step !== "model-turn")
        throw new InputError(
          `Played again, turn ${turn} keeps ${fact}. The engine or the session has changed since, so evaluate again.`,
        );
      store();
      const { rootId = 0, id: spanId } = recorder.latest.get(step) ?? {};
      return { rootId, spanId, view: VIEWS[step] };
    } finally {
      recording.close();
    }
  }

  #fileOf(digest: string): string {
    return join(this.#context.scratch, `${digest}.json`);
  }

  async #withPlayer<T>(job: Job, recorder: WatchingRecorder, work: (player: Player) => Promise<T>): Promise<T> {
    const { setup, pricing, digest, trusted, spendingCounter, allowance } = job;
    const { home, scratch } = this.#context;
    await using held = new AsyncDisposableStack();
    const dir = await mkdtemp(join(scratch, "run-"));
    held.defer(() => rm(dir, { recursive: true, force: true }));
    // With the same ids, an engine asks for the same summaries as it did the last time.
    const store = await SessionStore.create(dir, { setup, transcript: { baseId: digest, number: 1 } });
    held.defer(() => store.close());
    const services = {
      home,
      codexHome: join(home, "codex"),
      cacheDir: join(home, "cache"),
      codexPool: held.adopt(new CodexPool(), (pool) => pool.close()),
      offlineModel: held.adopt(new OfflineModel(), (model) => model.stop()),
      frontEnd: { confirmPlugin: async ({ entry }: { entry: string }) => trusted.includes(entry) },
    };
    const spendingLimit = new SpendingLimit(spendingCounter, setup, allowance);
    const signal = AbortSignal.any([this.#stopping.signal]);
    const summarizer = new Summarizer({
      setup,
      pricing,
      spendingLimit,
      signal,
      cache: new AnswerCache(home, job.path),
    });
    const playbook = JSON.parse(readFileSync(this.#fileOf(digest), "utf8")) as Playbook;
    const player = held.use(new Player({ ...job, playbook, store, recorder, summarizer, services, signal }));
    return await work(player).catch((error: unknown) => {
      // Only this thread knows the secrets in the plugin's config.
      throw new Error(mask(messageOf(error)));
    });
  }
}
