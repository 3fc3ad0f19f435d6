import { promptTokens } from "../../domain/engine/runtime-context.ts";
import { isPartial, type ModelRequest } from "../../domain/requests/responses.ts";
import type { Step } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";

// Small readers of a step.

export const durationOf = ({ startedAt, endedAt }: Span): number | undefined =>
  endedAt === null ? undefined : endedAt - startedAt;

/** A request's body, if all of it was captured. Nothing may be concluded from a part. */
export function bodyOf(request: Step<"request"> | undefined): ModelRequest | undefined {
  const body = request?.input.body;
  return body && !isPartial(body) ? body : undefined;
}

/** Its input as the provider counted it. */
export function reportedTokens(request: Step<"request"> | undefined): number | undefined {
  const usage = request?.output?.usage;
  return usage && promptTokens(usage);
}
