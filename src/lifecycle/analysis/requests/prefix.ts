import type { Step } from "../../domain/source.ts";
import type { TokenGroup } from "../../domain/views/token-groups.ts";
import { head, sum } from "../../support/basics.ts";
import { sharedLength } from "../../support/growing-lists.ts";
import { countTokens } from "../../support/tokens.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { bodyOf, cachedTokens } from "../conversation/steps.ts";
import { labelOf, partsOf, type RequestPart } from "./parts.ts";
import { segmentsOf, tokensOf, type Segment } from "./segments.ts";

const LEAD_IN_CHARS = 40;
const EXCERPT_CHARS = 160;

/** The first point at which a request no longer repeats the one before. */
export interface PrefixBreak {
  /** In the request's list. */
  row: number;
  label: string;
  source: TokenGroup;
  /** The text up to the break, and how each request goes on from there. */
  leadIn: string;
  was: string;
  now: string;
  /** What the request before had from this point on. None of it can be read from the cache. */
  lostTokens: number;
  /** Whether the break is in the history or instructions, rather than in the previous prompt or what followed it. */
  beforePrompt: boolean;
}

export interface Prefix {
  /** The start that both requests share: the most that a provider can have cached. */
  sharedTokens: number;
  /** All of this request after that. */
  freshTokens: number;
  /** Absent when the request only extends the one before. */
  broken?: PrefixBreak;
  /** Providers route by this key, so a new one usually finds nothing cached. */
  newCacheKey: boolean;
  /** As the provider reported it. */
  cachedTokens?: number;
}

function sharedStart(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length += 1;
  return head(a, length);
}

const tokensIn = (segments: Segment[]): number => sum(segments, tokensOf);

/** The first of `before` that `after` does not repeat in its place. */
function breakBetween(before: Segment[], after: Segment[]): number {
  for (let index = sharedLength(before, after); index < before.length; index += 1)
    if (before[index]?.role !== after[index]?.role || before[index]?.text !== after[index]?.text) return index;
  return -1;
}

/** Whether a request does more than extend an earlier one. It counts nothing, so it can be asked of every turn. */
export function breaksPrefix(earlier: Step<"request">, request: Step<"request">): boolean {
  const [oldBody, body] = [bodyOf(earlier), bodyOf(request)];
  return Boolean(oldBody && body && breakBetween(segmentsOf(oldBody), segmentsOf(body)) >= 0);
}

/** How much of `earlier` a provider could reuse for `request`. Undefined unless both were captured. */
export function prefixOf(
  conversation: Conversation,
  earlier: Step<"request">,
  request: Step<"request">,
): Prefix | undefined {
  const [oldBody, body] = [bodyOf(earlier), bodyOf(request)];
  const partsIn = (step: Step<"request">): RequestPart[] => {
    const entry = conversation.entry(step.rootId);
    return (entry && partsOf(entry, step)) ?? [];
  };
  if (!oldBody || !body) return undefined;
  const [before, after] = [segmentsOf(oldBody), segmentsOf(body)];
  const common = {
    newCacheKey: oldBody.prompt_cache_key !== body.prompt_cache_key,
    cachedTokens: cachedTokens(request),
  };
  const at = breakBetween(before, after);
  if (at < 0) return { ...common, sharedTokens: tokensIn(before), freshTokens: tokensIn(after.slice(before.length)) };

  const [was, now] = [before[at]?.text ?? "", after[at]?.text ?? ""];
  const shared = before[at]?.role === after[at]?.role ? sharedStart(was, now) : "";
  const sharedTokens = tokensIn(before.slice(0, at)) + countTokens(shared);
  const tokensPast = (segments: Segment[]): number => Math.max(0, tokensIn(segments) - sharedTokens);

  const parts = partsIn(request);
  let offset = 0;
  const holder = parts.findIndex(({ segment, text }) => segment === at && (offset += text.length) > shared.length);
  const row = holder >= 0 ? holder : parts.findLastIndex(({ segment }) => segment <= at);
  const part = parts[row] ?? ({ origin: "prompt", source: "prompt" } as const);
  const oldPrompt = partsIn(earlier).find(({ origin }) => origin === "prompt");
  const broken: PrefixBreak = {
    row,
    label: labelOf(part),
    source: part.source,
    leadIn: shared.slice(-LEAD_IN_CHARS).toWellFormed(),
    was: head(was.slice(shared.length), EXCERPT_CHARS),
    now: head(now.slice(shared.length), EXCERPT_CHARS),
    lostTokens: tokensPast(before),
    beforePrompt: at < (oldPrompt?.segment ?? Infinity),
  };
  return { ...common, sharedTokens, freshTokens: tokensPast(after), broken };
}
