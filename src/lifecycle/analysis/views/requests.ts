import { isEncryptedSummary } from "../../domain/requests/items.ts";
import { isPartial } from "../../domain/requests/responses.ts";
import type { SpanInput } from "../../domain/spans.ts";
import { finderOf } from "../../domain/views/presence.ts";
import type { Entry } from "../conversation/conversation.ts";
import { bodyOf, cachedTokens, reportedTokens, storedBodyOf } from "../conversation/steps.ts";
import { tokensInText } from "../requests/parts.ts";
import { segmentsOf } from "../requests/segments.ts";

export interface RequestListing extends Omit<SpanInput<"request">, "body"> {
  id: number;
  /** Only its newest items were stored. */
  partial?: boolean;
  error?: string;
  items?: number;
  bytes?: number;
  cacheKey?: string;
  inputTokens?: number;
  cachedTokens?: number;
}

export const requestsOf = (entry: Entry): RequestListing[] =>
  entry.steps("request").map((span) => {
    const { body: sent, ...rest } = span.input;
    const body = storedBodyOf(span);
    const captured = body && {
      partial: isPartial(body),
      items: body.input.length,
      bytes: Buffer.byteLength(JSON.stringify(sent)),
      cacheKey: body.prompt_cache_key,
    };
    const counts = { inputTokens: reportedTokens(span), cachedTokens: cachedTokens(span) };
    const unread = sent && !body && { missing: `this release cannot read a request of ${rest.api}` };
    return { id: span.id, model: body?.model, ...rest, ...captured, ...unread, ...counts, error: span.error?.message };
  });

/** Which of `texts` some request of the turn holds. `unknown` says why one that was not found may yet be there. */
export function inRequest(
  { requests }: Entry,
  { texts }: { texts: string[] },
): { found: boolean[]; unknown?: string } | undefined {
  const bodies = requests.flatMap((request) => bodyOf(request) ?? []);
  if (bodies.length === 0) return undefined;
  const parts = bodies.flatMap((body) => segmentsOf(body));
  const found = texts.map(finderOf).map((holds) => parts.some(({ text }) => holds(text)));
  if (bodies.some(({ input }) => input.some(isEncryptedSummary)))
    return { found, unknown: "it has an encrypted summary" };
  return { found, unknown: bodies.length < requests.length ? "not every request was captured" : undefined };
}

/** The size of the turn's largest request: the provider's count or, without one, ours. */
export function largestRequest(entry: Entry): number | undefined {
  const sizes = entry.requests.flatMap((request) => reportedTokens(request) || (tokensInText(entry, request) ?? []));
  return sizes.length > 0 ? Math.max(...sizes) : undefined;
}
