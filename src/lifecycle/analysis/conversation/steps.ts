import { promptTokens } from "../../domain/engine/runtime-context.ts";
import type { ModelApiId } from "../../domain/requests/apis.ts";
import { readBody } from "../../domain/requests/bodies.ts";
import { isPartial, type ModelRequest } from "../../domain/requests/responses.ts";
import type { Step } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import { derivedByKey } from "../../support/derived.ts";

// Small readers of a step.

/** A step that ends as it begins was not timed: a file gave one time for it, or a crash none for its end. */
export const durationOf = ({ startedAt, endedAt }: Span): number | undefined =>
  endedAt === null || endedAt === startedAt ? undefined : endedAt - startedAt;

const read = derivedByKey((body: object, api: ModelApiId | undefined) => readBody({ api, body }));

/** What was stored of a request's body, as Responses items whichever API it belongs to. */
export function storedBodyOf(request: Step<"request"> | undefined): ModelRequest | undefined {
  const { body, api } = request?.input ?? {};
  return body && read(body, api);
}

/** A request's body, if all of it was captured. Nothing may be concluded from a part. */
export function bodyOf(request: Step<"request"> | undefined): ModelRequest | undefined {
  const body = storedBodyOf(request);
  return body && !isPartial(body) ? body : undefined;
}

/** Its input as the provider counted it. */
export function reportedTokens(request: Step<"request"> | undefined): number | undefined {
  const usage = request?.output?.usage;
  return usage ? promptTokens(usage) : request?.output?.promptTokens;
}

/** Of those, the ones that it read from its cache. ollama keeps a cache too, and does not say. */
export function cachedTokens({ input, output }: Step<"request">): number | undefined {
  return input.api === "ollama" ? undefined : output?.usage?.cacheRead;
}
