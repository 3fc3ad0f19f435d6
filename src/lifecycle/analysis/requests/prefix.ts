import type { ModelRequest } from "../../domain/requests/responses.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import type { TokenGroup } from "../../domain/views/token-groups.ts";
import { head, sum } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import { remembered } from "../conversation/derived.ts";
import { bodyOf } from "../conversation/entry.ts";
import { diffTexts, type Diff } from "../views/turn-text.ts";
import { labelOf, partsOf, segmentsOf, type Segment } from "./parts.ts";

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

const tokensOfSegment = remembered(({ text }: Segment) => countTokens(text));
const tokensOf = (segments: Segment[]): number => sum(segments, tokensOfSegment);

/** How much of `earlier` a provider could reuse for `span`. Undefined unless both were captured. */
export function prefixOf(recording: Recording, earlier: Span<"request">, span: Span<"request">): Prefix | undefined {
  const [oldBody, body] = [bodyOf(recording, earlier), bodyOf(recording, span)];
  if (!oldBody || !body) return undefined;
  const [before, after] = [segmentsOf(oldBody), segmentsOf(body)];
  const common = {
    newCacheKey: oldBody.prompt_cache_key !== body.prompt_cache_key,
    cachedTokens: recording.output(span)?.usage?.cacheRead,
  };
  const at = before.findIndex(({ role, text }, index) => role !== after[index]?.role || text !== after[index].text);
  if (at < 0) return { ...common, sharedTokens: tokensOf(before), freshTokens: tokensOf(after.slice(before.length)) };

  const [was, now] = [before[at]?.text ?? "", after[at]?.text ?? ""];
  const shared = before[at]?.role === after[at]?.role ? sharedStart(was, now) : "";
  const sharedTokens = tokensOf(before.slice(0, at)) + countTokens(shared);
  const tokensPast = (segments: Segment[]): number => Math.max(0, tokensOf(segments) - sharedTokens);

  const parts = partsOf(recording, span) ?? [];
  let offset = 0;
  const holder = parts.findIndex(({ segment, text }) => segment === at && (offset += text.length) > shared.length);
  const row = holder >= 0 ? holder : parts.findLastIndex(({ segment }) => segment <= at);
  const part = parts[row] ?? ({ origin: "prompt", source: "prompt" } as const);
  const oldPrompt = partsOf(recording, earlier)?.find(({ origin }) => origin === "prompt");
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

export interface RequestChange extends Prefix {
  /** The turn of the request before. */
  previousTurn: number | null;
  diff: Diff;
}

/** The tools are laid out over lines, so that the diff shows which one changed. */
function textOf(request: ModelRequest): string {
  const readable = ({ role, text }: Segment): string =>
    `[${role}]\n${role === "tools" ? JSON.stringify(JSON.parse(text), undefined, 1) : text}`;
  return segmentsOf(request).map(readable).join("\n");
}

/** A request against the last one before it with the same purpose. Undefined when there is none to compare with. */
export function requestChange(recording: Recording, { spanId }: { spanId: number }): RequestChange | undefined {
  const [span] = recording.spans({ id: spanId, kinds: ["request"] });
  const body = span && bodyOf(recording, span);
  if (!span || !body) return undefined;
  const senderOf = (request: Span<"request">): string => {
    const { purpose, agentThreadId } = recording.input(request);
    return agentThreadId ?? purpose;
  };
  const earlier = recording
    .spans({ kinds: ["request"] })
    .findLast((each) => each.id < spanId && senderOf(each) === senderOf(span));
  const oldBody = earlier && bodyOf(recording, earlier);
  const prefix = earlier && prefixOf(recording, earlier, span);
  if (!oldBody || !prefix) return undefined;
  return { ...prefix, previousTurn: earlier.turn, diff: diffTexts(textOf(oldBody), textOf(body)) };
}
