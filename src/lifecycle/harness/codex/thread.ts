import type { Recorder } from "../../recording/recorder.ts";
import { messageOf } from "../../support/errors.ts";
import type { NativeCompaction } from "../harness.ts";
import type { ThreadListener } from "./connection.ts";
import type { v2 } from "./generated/index.ts";
import { runNativeTurn, type NativeTurnEnd } from "./native-turn.ts";
import type { TurnObserver } from "./observer.ts";
import type { Lease } from "./pool.ts";
import type { Notification } from "./protocol.ts";
import { readCompactions } from "./rollout.ts";
import { TraceReader } from "./trace.ts";

const NATIVE_DETAILS = { backend: "codex-app-server", ownsCompaction: true };

export interface ThreadRun extends Partial<ThreadListener> {
  start(): Promise<unknown>;
  observer: TurnObserver;
  signal: AbortSignal;
  graceMs: number;
}

/** A thread that is loaded in an app-server, with the evidence that Codex keeps about it on disk. */
export class LoadedThread {
  readonly id: string;
  readonly lease: Lease;
  readonly #rollout: string | null;
  readonly #recorder: Recorder;
  readonly #ephemeral: boolean;
  #trace?: TraceReader;

  constructor(thread: v2.Thread, lease: Lease, recorder: Recorder) {
    this.id = thread.id;
    this.lease = lease;
    this.#rollout = lease.connection.transport.traceRoot ? thread.path : null;
    this.#recorder = recorder;
    this.#ephemeral = thread.ephemeral;
  }

  run({ observer, ...run }: ThreadRun): Promise<NativeTurnEnd> {
    const onNotification = (event: Notification): void => {
      observer.observe(event);
      run.onNotification?.(event);
    };
    return runNativeTurn(this.lease, { ...run, threadId: this.id, onNotification });
  }

  /** Records the requests of the turn just run: from the trace or, failing that, with their usage alone. */
  async recordRequests(purpose: "turn" | "llm", observer: TurnObserver, { turnId }: NativeTurnEnd): Promise<void> {
    if (!turnId) return;
    let captured = 0;
    try {
      const { transport } = this.lease.connection;
      const { traceRoot } = transport;
      if (!traceRoot) throw new Error("the app-server is remote, and its trace is on its own machine");
      this.#trace ??= await TraceReader.open(traceRoot, this.id);
      for await (const { body, usage, startedAt, endedAt } of this.#trace.requestsOf(turnId)) {
        this.#recorder.begin("request", { purpose, body }, startedAt).end({ usage }, endedAt);
        captured += 1;
      }
      for (const file of this.#trace.takeSpentShards()) void transport.removeTraces(file);
    } catch (error) {
      for (const usage of observer.usages.slice(captured)) {
        this.#recorder.begin("request", { purpose, missing: messageOf(error) }).end({ usage });
      }
    }
  }

  /** How each compaction of the turn just run ended. Their own model calls are recorded on the way. */
  async compactionsOf(observer: TurnObserver, end: NativeTurnEnd): Promise<NativeCompaction[]> {
    const completed = observer.compactions.filter(({ completedAt }) => completedAt !== undefined);
    let unaudited = "the app-server is remote, and its rollout is on its own machine";
    const changes =
      this.#rollout && completed.length > 0
        ? await readCompactions(this.#rollout, completed.length).catch((error: unknown) => {
            unaudited = `the rollout could not be read: ${messageOf(error)}`;
            return [];
          })
        : [];

    return observer.compactions.map((compaction) => {
      const { usage, startedAt, completedAt } = compaction;
      const missing = "Codex leaves a compaction's request out of its trace";
      if (usage)
        this.#recorder.begin("request", { purpose: "compaction", missing }, startedAt).end({ usage }, completedAt);
      const common = { threadId: this.id, details: NATIVE_DETAILS };
      if (completedAt === undefined) return { ...common, ok: false, compacted: false, reason: end.error ?? end.status };
      const change = changes.length === completed.length ? changes[completed.indexOf(compaction)] : undefined;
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
    const { connection } = this.lease;
    const dir = this.#trace?.dir;
    if (dir) connection.removeTraceOnceUnloaded(this.id, dir);
    await this.lease.call("thread/unsubscribe", { threadId: this.id }).catch(() => undefined);
    if (dir && this.#ephemeral) await connection.transport.removeTraces(dir);
  }
}
