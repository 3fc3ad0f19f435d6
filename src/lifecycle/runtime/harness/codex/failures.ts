import { isRecord, parseRecord } from "../../../support/values.ts";
import type { ModelFailure } from "../model-failure.ts";
import type { v2 } from "./generated/index.ts";
import type { Notification } from "./protocol.ts";

// Codex words a provider's error in a different way for nearly each status.

const UNEXPECTED_STATUS = /^unexpected status (\d{3})[^:]*: (.*?)(?:, url: .*)?$/s;
const RETRY_LIMIT = /^exceeded retry limit, last status: (\d{3})/;
const HIGH_DEMAND = /^We.re currently experiencing high demand/;
const FALLBACK = /^Falling back from WebSockets to HTTPS transport\. (.*)/s;
const WITHHELD = "Codex does not pass on what the server said";

export function failureOfText(text: string): ModelFailure {
  if (HIGH_DEMAND.test(text)) return { status: 500, said: WITHHELD };
  const [, status, said = WITHHELD] = UNEXPECTED_STATUS.exec(text) ?? RETRY_LIMIT.exec(text) ?? [];
  if (status) return { status: Number(status), said };
  // Only for a 400 is the message the whole body of the response.
  const error = parseRecord(text)?.error;
  if (error === undefined) return { said: text };
  const words = isRecord(error) ? error.message : error;
  return { status: 400, said: typeof words === "string" ? words : text };
}

export const failureOf = (error: v2.TurnError | null): ModelFailure =>
  failureOfText(error?.message ?? "Codex gave no reason");

/** The failure that Codex is about to try again after, if that is what it announces. */
export function retriedFailure({ method, params }: Notification): ModelFailure | undefined {
  if (method === "error" && params.willRetry)
    return failureOfText(params.error.additionalDetails ?? params.error.message);
  const cause = method === "warning" ? FALLBACK.exec(params.message)?.[1] : undefined;
  if (cause === undefined) return undefined;
  const { status, said } = failureOfText(cause);
  return { status, said: `${said}. Codex falls back from WebSocket to HTTP` };
}
