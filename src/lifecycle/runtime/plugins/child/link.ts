import { AsyncLocalStorage } from "node:async_hooks";
import { format } from "node:util";
import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from "vscode-jsonrpc/node";
import type { LlmRequest, LlmResult } from "../../../domain/engine/contract.ts";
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

export const llm = {
  async complete({ signal, ...request }: LlmRequest): Promise<LlmResult> {
    const answer = host.complete({ ...origins.getStore(), request: asJson(request, "The request") as LlmRequest });
    if (signal) await Promise.race([answer, whenAborted(signal)]);
    signal?.throwIfAborted();
    return answer;
  },
};

const reported = new Set<string>();

export function reportOnce(level: LogEntry["level"], message: string): void {
  if (!reported.has(message)) log(level, message);
  reported.add(message);
}

/** Names each member that is asked for and absent. It stays `undefined`, because plugins probe for optional ones. */
export function reportingMissing<T extends object>(name: string, level: LogEntry["level"], members: T): T {
  const has = (target: T, member: string | symbol): boolean => {
    const isProbe = typeof member === "symbol" || ["then", "default", "__esModule", "toJSON"].includes(member);
    if (!isProbe && !(member in target)) reportOnce(level, `${name}.${member} is not provided by Turnscope`);
    return member in target;
  };
  // jiti asks with `in` before it reads an imported name.
  return new Proxy(members, {
    has,
    get: (target, member) => (has(target, member) ? Reflect.get(target, member) : undefined),
  });
}
