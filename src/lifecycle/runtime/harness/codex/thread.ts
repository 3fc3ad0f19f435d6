import type { NativeCompaction } from "../../../domain/turn/outcome.ts";
import type { Recorder } from "../../../recording/recorder.ts";
import { messageOf } from "../../../support/errors.ts";
import { describeFailure, silenceFor, type ModelFailure } from "../model-failure.ts";
import type { ThreadListener } from "./connection.ts";
import { retriedFailure } from "./failures.ts";
import type { v2 } from "./generated/index.ts";
import { runNativeTurn, type NativeTurnEnd } from "./native-turn.ts";
import type { TurnObserver } from "./observer.ts";
import type { Lease } from "./pool.ts";
import { RequestLog, type Purpose } from "./request-log.ts";
import { readCompactions } from "./rollout.ts";
import { Silence } from "./silence.ts";

const NATIVE_DETAILS = { backend: "codex-app-server", ownsCompaction: true };

/** What every turn of a session is held to. */
export interface TurnTerms {
  graceMs: number;
  modelTimeoutSeconds: number;
  /** Where the model is, for a message that says that it failed. */
  address(): Promise<string>;
  onRetry(failure: ModelFailure): void;
}

export interface ThreadRun extends Partial<ThreadListener> {
  purpose: Purpose;
  start(): Promise<unknown>;
  observer: TurnObserver;
  signal: AbortSignal;
  terms: TurnTerms;
}

/** A thread that is loaded in an app-server, with the evidence that Codex keeps about it on disk. */
export class LoadedThread {
  readonly id: string;
  readonly lease: Lease;
  readonly #rollout: string | null;
  readonly #recorder: Recorder;
  readonly #ephemeral: boolean;
  readonly #requests: RequestLog;
  readonly #watchingSubagents: Disposable;

  constructor(thread: v2.Thread, lease: Lease, recorder: Recorder) {
    const { connection } = lease;
    this.id = thread.id;
    this.lease = lease;
    this.#rollout = connection.transport.traceRoot ? thread.path : null;
    this.#recorder = recorder;
    this.#ephemeral = thread.ephemeral;
    this.#requests = new RequestLog(thread.id, connection.traces, recorder);
    // A sub-agent can work on after the turn that started it.
    this.#watchingSubagents = connection.onUnheardTurnEnd(() => void this.#requests.collect());
  }

  /** Runs one of Codex's turns, and records its requests. */
  async run({ purpose, start, observer, signal, terms, onNotification, onRequest }: ThreadRun): Promise<NativeTurnEnd> {
    const [recorder, requests] = [this.#recorder, this.#requests];
    const span = recorder.current;
    const retried: ModelFailure[] = [];
    using silence = new Silence(terms.modelTimeoutSeconds * 1000, () =>
      requests.collect().then(() => requests.lastBusyAt),
    );

    const { failure: refused, ...end } = await runNativeTurn(this.lease, {
      threadId: this.id,
      start,
      signal: AbortSignal.any([signal, silence.signal]),
      graceMs: terms.graceMs,
      onRequest: onRequest && ((request) => silence.during(onRequest(request))),
      onNotification(event) {
        if (event.method === "turn/started") requests.beginTurn(event.params.turn.id, purpose, span);
        const failure = retriedFailure(event);
        if (failure) {
          retried.push(failure);
          recorder.under(span, () => terms.onRetry(failure));
        }
        silence.observe(event);
        observer.observe(event);
        onNotification?.(event);
      },
    });
    const timedOut = end.status === "interrupted" && silence.signal.aborted && !signal.aborted;
    if (end.turnId) await requests.endTurn(end.turnId, observer.usages);

    const failure = timedOut ? silenceFor(terms.modelTimeoutSeconds, retried.at(-1)) : refused;
    if (!failure) return end;
    const error = describeFailure(failure, { address: await terms.address(), retries: retried.length });
    return { ...end, status: "failed", error };
  }

  /** How each compaction of the turn just run ended. Their own model calls are recorded on the way. */
  async compactionsOf(observer: TurnObserver, end: NativeTurnEnd): Promise<NativeCompaction[]> {
    const completed = observer.compactions.filter(({ completedAt }) => completedAt !== undefined);
    let unaudited = "the app-server is remote, and its rollout is on its own machine";
    const logged =
      this.#rollout && completed.length > 0
        ? await readCompactions(this.#rollout, completed.length).catch((error: unknown) => {
            unaudited = `the rollout could not be read: ${messageOf(error)}`;
            return [];
          })
        : [];

    return observer.compactions.map((compaction) => {
      const { change, usage } = (logged.length === completed.length && logged[completed.indexOf(compaction)]) || {};
      this.#requests.recordCompaction(end.turnId ?? "", compaction, compaction.usage ?? usage);
      const common = { threadId: this.id, details: NATIVE_DETAILS };
      if (compaction.completedAt === undefined)
        return { ...common, ok: false, compacted: false, reason: end.error ?? end.status };
      return {
        ...common,
        ok: true,
        compacted: true,
        ...(change ? { change } : { reason: `not audited: ${unaudited}` }),
      };
    });
  }

  /** Lets Codex unload the thread. Its rollout stays. */
  async release(): Promise<void> {
    const { traces } = this.lease.connection;
    this.#watchingSubagents[Symbol.dispose]();
    await this.#requests.collect(() => true);
    traces.release(this.id);
    await this.lease.call("thread/unsubscribe", { threadId: this.id }).catch(() => undefined);
    if (this.#ephemeral) await traces.removeReleased(this.id);
  }
}
