import type { Usage } from "../../../domain/engine/contract.ts";
import type { SpanInput, SpanRef } from "../../../domain/spans.ts";
import type { TracedCall, TraceReader } from "../../../formats/codex/trace/reader.ts";
import type { Recorder } from "../../../recording/recorder.ts";
import { Serial } from "../../../support/async.ts";
import { messageOf } from "../../../support/errors.ts";
import { reasonOf } from "../model-failure.ts";
import { failureOfText } from "./failures.ts";
import type { ObservedCompaction } from "./observer.ts";
import type { Traces } from "./traces.ts";

export type Purpose = SpanInput<"request">["purpose"];

const NOT_IN_TRACE = "Codex left it out of its trace";
const LOCAL_COMPACTION = "Codex leaves a compaction's request out of its trace";
const WITHOUT_TOOLS = "Codex traces a compaction's request before it is formatted, and without its tools";

interface Turn {
  purpose: Purpose;
  span?: SpanRef;
  /** How many of its own calls have been recorded with their usage. */
  answered: number;
  /** These wait for their usage, which only the rollout has. */
  compactions: TracedCall[];
}

/** Records the model calls of one loaded thread, each under the turn that caused it. */
export class RequestLog {
  readonly #threadId: string;
  readonly #traces: Traces;
  readonly #recorder: Recorder;
  readonly #turns = new Map<string, Turn>();
  readonly #reads = new Serial();
  #reader?: TraceReader;
  #unreadable?: string;

  constructor(threadId: string, traces: Traces, recorder: Recorder) {
    this.#threadId = threadId;
    this.#traces = traces;
    this.#recorder = recorder;
  }

  /** When the thread was last running a tool, as of the last `collect`. Undefined without a trace. */
  get lastBusyAt(): number | undefined {
    return this.#reader?.lastBusyAt;
  }

  beginTurn(turnId: string, purpose: Purpose, span: SpanRef | undefined): void {
    this.#turns.set(turnId, { purpose, span, answered: 0, compactions: [] });
  }

  /** Records the calls that have ended, and those that never will because they are `over`. */
  collect(over: (call: TracedCall) => boolean = () => false): Promise<void> {
    return this.#reads.run(async () => {
      if (this.#turns.size === 0) return;
      try {
        const reader = (this.#reader ??= await this.#traces.open(this.#threadId));
        for await (const call of reader.read()) this.#take(call);
        for (const call of reader.takeUnfinished(over)) this.#take(call);
        this.#traces.removeSpentFiles(reader);
      } catch (error) {
        this.#unreadable = messageOf(error);
      }
    });
  }

  /** A call that the trace does not show is recorded by its usage alone. */
  async endTurn(turnId: string, usages: Usage[]): Promise<void> {
    await this.collect(({ threadId }) => threadId === this.#threadId);
    const turn = this.#turns.get(turnId);
    if (!turn) return;
    const input = { purpose: turn.purpose, missing: this.#unreadable ?? NOT_IN_TRACE };
    for (const usage of usages.slice(turn.answered)) this.#recorder.begin("request", input).end({ usage });
  }

  /** A remote compaction is traced without its usage, and a local one reports its usage and is not traced. */
  recordCompaction(turnId: string, { startedAt, completedAt }: ObservedCompaction, usage?: Usage): void {
    const turn = this.#turns.get(turnId);
    if (!turn) return;
    const answeredAt = turn.compactions.findIndex(({ error }) => error === undefined);
    const attempts = turn.compactions.splice(0, answeredAt < 0 ? Infinity : answeredAt + 1);
    for (const call of attempts) {
      const request = { ...call.request, incomplete: call.request.body && WITHOUT_TOOLS };
      this.#record(turn, { purpose: "compaction", ...request }, { ...call, usage });
    }
    if (attempts.length === 0 && (usage ?? completedAt)) {
      const missing = this.#unreadable ?? LOCAL_COMPACTION;
      this.#record(turn, { purpose: "compaction", missing }, { startedAt, endedAt: completedAt, usage });
    }
  }

  #take(call: TracedCall): void {
    const turn = this.#turns.get(call.turnId);
    if (!turn) return;
    if (call.threadId !== this.#threadId) {
      this.#record(turn, { purpose: "subagent", agentThreadId: call.threadId, ...call.request }, call);
    } else if (call.kind === "compaction") {
      turn.compactions.push(call);
    } else {
      this.#record(turn, { purpose: turn.purpose, ...call.request }, call);
      if (call.usage) turn.answered += 1;
    }
  }

  #record(
    { span: parent }: Turn,
    input: SpanInput<"request">,
    { startedAt, endedAt, usage, error }: Pick<TracedCall, "startedAt" | "endedAt" | "usage" | "error">,
  ): void {
    const span = this.#recorder.under(parent, () =>
      this.#recorder.begin("request", { api: "openai-responses", ...input }, startedAt),
    );
    if (error === undefined) span.end({ usage }, endedAt);
    else span.fail(reasonOf(failureOfText(error)), endedAt);
  }
}
