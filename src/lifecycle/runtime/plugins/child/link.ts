import { AsyncLocalStorage } from "node:async_hooks";
import { format } from "node:util";
import type { LlmRequest, RuntimeContext } from "../../../domain/engine/contract.ts";
import type { PluginLogger } from "../../../domain/engine/plugin-api.ts";
import type { LogEntry } from "../../../domain/spans.ts";
import { whenAborted } from "../../../support/async.ts";
import { head } from "../../../support/basics.ts";
import { MEGABYTE } from "../../../support/bytes.ts";
import { messageOf } from "../../../support/errors.ts";
import type { Remote } from "../../../support/rpc.ts";
import { snapshot } from "../../../support/snapshot.ts";
import { MAX_LOG_CHARS, type HostApi, type Origin } from "../protocol.ts";

const MAX_OUTPUT_CHARS = 256 * MEGABYTE;

/** What cannot be sent must fail its own call, not the connection. */
export function asJson(output: unknown, what: string): unknown {
  try {
    return snapshot(output, MAX_OUTPUT_CHARS) ?? undefined;
  } catch (error) {
    throw new Error(`${what} cannot be sent as JSON: ${messageOf(error)}`, { cause: error });
  }
}

/** One plugin's way to Turnscope. A plugin's process has one, and a test's process one for each session. */
export interface Link {
  host: Remote<HostApi>;
  /** What `reportOnce` has said. */
  reported: Set<string>;
}

/** Follows each call through the plugin's promises and timers, so that late work still names its cause. */
export const causes = new AsyncLocalStorage<Origin & { link: Link }>();
/** For work that no call caused. */
let newest: Link | undefined;

export const linkTo = (host: Remote<HostApi>): Link => (newest = { host, reported: new Set() });

function currentLink(): Link {
  const link = causes.getStore()?.link ?? newest;
  if (!link) throw new Error("OpenClaw's SDK works only in a session: start one first");
  return link;
}

export const host = (): Remote<HostApi> => currentLink().host;
export const origin = (): Origin => ({ origin: causes.getStore()?.origin });

export function note(entry: LogEntry): void {
  host()
    .log({ ...origin(), entry })
    .catch(() => undefined);
}

export function log(level: LogEntry["level"], ...args: unknown[]): void {
  // The host masks the line and then cuts it. This only bounds what is sent.
  note({ level, message: head(format(...args), 2 * MAX_LOG_CHARS) });
}

export const logger: PluginLogger = {
  debug: log.bind(undefined, "debug"),
  info: log.bind(undefined, "info"),
  warn: log.bind(undefined, "warn"),
  error: log.bind(undefined, "error"),
};

/** An engine's `llm` is bound to its session. The one on `api.runtime` is the plugin's own. */
export const llmFor = (via: "context-engine" | "plugin"): Required<RuntimeContext>["llm"] => ({
  async complete({ signal, ...asked }) {
    const answer = host().complete({ ...origin(), via, request: asJson(asked, "The request") as LlmRequest });
    if (signal) await Promise.race([answer, whenAborted(signal)]);
    signal?.throwIfAborted();
    return answer;
  },
});

/** `lacks` names what OpenClaw has and Turnscope does not, where that is what it says. */
export function reportOnce(level: LogEntry["level"], message: string, lacks?: string): void {
  const { reported } = currentLink();
  if (!reported.has(message)) note({ level, message, lacks });
  reported.add(message);
}
