import type { SpanEvent, SpanInput, SpanKind, SpanRef } from "../../../domain/spans.ts";
import { Recorder, type OpenSpan } from "../../../recording/recorder.ts";
import { messageOf } from "../../../support/errors.ts";

/** After one of these has failed, `legacy` would be measured under the engine's name. */
const FATAL: SpanKind[] = ["load-plugin", "assemble", "project", "commitTurn"];
const WORTH_A_WARNING: SpanKind[] = [
  "bootstrap",
  "maintain",
  "reassemble",
  "afterTurn",
  "ingestBatch",
  "ingest",
  "compact",
  "llm",
  "hook",
  "service",
];

/** Notes what fails. Unless it is to `keep` the steps it stores nothing, which spares a copy of the history for each. */
export class WatchingRecorder extends Recorder {
  fatal?: string;
  /** By kind of step: how often it failed, and the first cause. */
  readonly failures = new Map<SpanKind, { count: number; cause: string }>();
  readonly latest = new Map<SpanKind, SpanRef>();
  readonly #keeps: boolean;

  constructor(keep?: (event: SpanEvent) => void) {
    super(keep ?? (() => undefined), { spanId: 0, turn: 0 });
    this.#keeps = keep !== undefined;
  }

  override begin<Kind extends SpanKind>(kind: Kind, input: SpanInput<Kind>, startedAt?: number): OpenSpan<Kind> {
    const kept = <Payload>(payload: Payload): Payload => (this.#keeps ? payload : (undefined as Payload));
    const span = super.begin(kind, kept(input), startedAt);
    this.latest.set(kind, span);
    return {
      ...span,
      end: (output, at) => span.end(kept(output), at),
      fail: (error, at) => {
        const { count = 0, cause = messageOf(error) } = this.failures.get(kind) ?? {};
        if (FATAL.includes(kind)) this.fatal ??= `${kind} failed: ${messageOf(error)}`;
        if (WORTH_A_WARNING.includes(kind)) this.failures.set(kind, { count: count + 1, cause });
        span.fail(error, at);
      },
    };
  }
}
