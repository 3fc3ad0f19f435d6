import { setTimeout as sleep } from "node:timers/promises";
import type { Finding } from "../../analysis/findings/finding.ts";
import { isTraced, traceOfEntry, traceOfFinding } from "../../analysis/telemetry/traces.ts";
import { PartlyRefused, type TelemetrySpan } from "../../domain/telemetry.ts";
import type { TraceDestination } from "../../formats/otel/destination.ts";
import { formatCount } from "../../support/basics.ts";
import { messageOf } from "../../support/errors.ts";
import type { Listeners, SessionName } from "./session-watch.ts";

const MAX_WAITING = 5000;
const TRACES_AT_ONCE = 20;
const RETRY_MS = 5000;
/** For the last traces, once the watch has been stopped. */
const PARTING_MS = 2000;

/** Listeners that turn what a watch hears into traces. */
export function tracing(send: (trace: TelemetrySpan) => void, content?: boolean): Required<Listeners> {
  const sent = new WeakSet<Finding>();
  const named = (trace: TelemetrySpan, { agent }: SessionName): TelemetrySpan => ({
    ...trace,
    attributes: { ...trace.attributes, "gen_ai.agent.id": agent },
  });
  return {
    onEnded({ session, entry, findings }) {
      for (const finding of findings) sent.add(finding);
      const options = { conversationId: session.sessionId, content };
      if (isTraced(entry, findings)) send(named(traceOfEntry(entry, findings, options), session));
    },
    onFinding({ session, finding }) {
      const options = { conversationId: session.sessionId, content };
      if (!sent.has(finding)) send(named(traceOfFinding(finding, options, Date.now()), session));
    },
  };
}

/** Sends in the background, so that a collector that is down neither holds up a watch nor loses what happened meanwhile. */
export class TraceFeed implements AsyncDisposable {
  readonly #destination: TraceDestination;
  readonly #onProblem: (reason: string) => void;
  readonly #retryMs: number;
  readonly #closing = new AbortController();
  readonly #closed = new AbortController();
  readonly #waiting: TelemetrySpan[] = [];
  #sending?: Promise<void>;
  #problem?: string;

  constructor(destination: TraceDestination, onProblem: (reason: string) => void, retryMs = RETRY_MS) {
    this.#destination = destination;
    this.#onProblem = onProblem;
    this.#retryMs = retryMs;
  }

  add(trace: TelemetrySpan): void {
    if (this.#waiting.length < MAX_WAITING) this.#waiting.push(trace);
    this.#sending ??= this.#drain();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort();
    using _parting = setTimeout(() => this.#closed.abort(), PARTING_MS);
    await this.#sending;
    if (this.#waiting.length > 0) this.#onProblem(`Traces that were never sent: ${formatCount(this.#waiting.length)}.`);
  }

  async #drain(): Promise<void> {
    const { signal } = this.#closing;
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.slice(0, TRACES_AT_ONCE);
      try {
        await this.#destination.send(batch, this.#closed.signal);
        this.#waiting.splice(0, batch.length);
        this.#problem = undefined;
      } catch (error) {
        if (this.#closed.signal.aborted) break;
        if (error instanceof PartlyRefused) {
          this.#waiting.splice(0, batch.length);
          this.#onProblem(error.message);
          continue;
        }
        const problem = `${messageOf(error)} Up to ${formatCount(MAX_WAITING)} traces wait, and are tried again.`;
        if (problem !== this.#problem) this.#onProblem((this.#problem = problem));
        await sleep(this.#retryMs, undefined, { signal }).catch(() => undefined);
        if (signal.aborted) break;
      }
    }
    this.#sending = undefined;
  }
}
