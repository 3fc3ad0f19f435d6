import { AsyncLocalStorage } from "node:async_hooks";
import { format } from "node:util";
import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from "vscode-jsonrpc/node";
import type { LlmRequest, RuntimeContext } from "../../../domain/engine/contract.ts";
import type { LogEntry } from "../../../domain/spans.ts";
import { whenAborted } from "../../../support/async.ts";
import { head } from "../../../support/basics.ts";
import { formatBytes, MEGABYTE } from "../../../support/bytes.ts";
import { messageOf } from "../../../support/errors.ts";
import { nestsTooDeeply, TOO_DEEP } from "../../../support/nesting.ts";
import { remote } from "../../../support/rpc.ts";
import { MAX_LOG_CHARS, type HostApi, type Origin } from "../protocol.ts";

const MAX_OUTPUT_CHARS = 256 * MEGABYTE;

/** What cannot be sent must fail its own call, not the connection. */
export function asJson(output: unknown, what: string): unknown {
  try {
    const json = JSON.stringify(output) ?? "null";
    if (json.length > MAX_OUTPUT_CHARS)
      throw new Error(`it is larger than the limit of ${formatBytes(MAX_OUTPUT_CHARS)}`);
    if (nestsTooDeeply(json)) throw new Error(`it is ${TOO_DEEP}`);
    return JSON.parse(json) ?? undefined;
  } catch (error) {
    throw new Error(`${what} cannot be sent as JSON: ${messageOf(error)}`, { cause: error });
  }
}

export const connection = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process));
export const host = remote<HostApi>(connection);

/** Follows each call through the plugin's promises and timers, so that late work still names its cause. */
export const origins = new AsyncLocalStorage<Origin>();

export function log(level: LogEntry["level"], ...args: unknown[]): void {
  // The host masks the line and then cuts it. This only bounds what is sent.
  const message = head(format(...args), 2 * MAX_LOG_CHARS);
  host.log({ ...origins.getStore(), entry: { level, message } }).catch(() => undefined);
}

export const logger = Object.fromEntries(
  (["debug", "info", "warn", "error"] as const).map((level) => [level, log.bind(undefined, level)]),
);

/** An engine's `llm` is bound to its session. The one on `api.runtime` is the plugin's own. */
export const llmFor = (via: "context-engine" | "plugin"): Required<RuntimeContext>["llm"] => ({
  async complete({ signal, ...asked }) {
    const answer = host.complete({ ...origins.getStore(), via, request: asJson(asked, "The request") as LlmRequest });
    if (signal) await Promise.race([answer, whenAborted(signal)]);
    signal?.throwIfAborted();
    return answer;
  },
});

const reported = new Set<string>();

export function reportOnce(level: LogEntry["level"], message: string): void {
  if (!reported.has(message)) log(level, message);
  reported.add(message);
}
