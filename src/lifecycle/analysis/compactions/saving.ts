import type { AuditEntry } from "../../domain/audit.ts";
import { parsePrompt } from "../../domain/projection/format.ts";
import { isEncryptedSummary, type HistoryItem } from "../../domain/requests/items.ts";
import type { Step } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import { sum } from "../../support/basics.ts";
import { derivedByKey } from "../../support/derived.ts";
import { countTokens } from "../../support/tokens.ts";
import type { Conversation, Turn } from "../conversation/conversation.ts";
import { bodyOf, reportedTokens } from "../conversation/steps.ts";
import { partsOf, tokensInText } from "../requests/parts.ts";

/** A provider that reports less than this share of our count has cut the input, or does not count it. */
const CREDIBLE_SHARE = 0.8;

/** What a compaction did to a layer's size, in tokens. Instructions are left out: Codex writes them again. */
export interface Saving {
  before: number;
  /** Without an encrypted summary. */
  after: number;
  encrypted: boolean;
  /** The part of `after` that is earlier projections. */
  projections: number;
  /** The provider's counts of the thread's requests on either side. */
  reported?: { before: number; after: number };
  /** Without `reported`, the most that it can have freed. Absent where what went has no text to count. */
  freed?: number;
}

/** Images and what is encrypted cost tokens that only the provider can count. */
function isUncountable(item: HistoryItem): boolean {
  if (item.type === "reasoning") return Boolean(item.encrypted_content);
  const parts = item.type === "message" ? item.content : "output" in item ? item.output : undefined;
  return isEncryptedSummary(item) || (Array.isArray(parts) && parts.some((part) => !("text" in part)));
}

function projectedTokens(text: string): number {
  const projected = parsePrompt(text);
  return projected ? countTokens(text) - countTokens(projected.rest) : 0;
}

/** As far as the text shows. */
export function countedSaving(entries: AuditEntry[], encrypted: boolean): Saving {
  const conversation = entries.filter(({ item }) => item.kind !== "instructions");
  const left = conversation.flatMap(({ after }) => after?.text ?? []);
  const before = sum(conversation, ({ fate, item }) => (fate === "added" ? 0 : countTokens(item.text)));
  const after = sum(left, countTokens);
  const lostUncounted = conversation.some(
    ({ fate, item }) => (fate === "dropped" || fate === "truncated") && isUncountable(item.raw as HistoryItem),
  );
  const freed = lostUncounted ? undefined : before - after;
  return { before, after, encrypted, projections: sum(left, projectedTokens), freed };
}

interface Sent {
  turn: Turn;
  request: Step<"request">;
}

/** A request as the provider counted it, and how much of that its text does not account for. */
function measure({ turn, request }: Sent): { reported: number; unseen: number } | undefined {
  const counted = tokensInText(turn, request) ?? 0;
  const reported = counted > 0 ? reportedTokens(request) : undefined;
  return reported && reported >= counted * CREDIBLE_SHARE ? { reported, unseen: reported - counted } : undefined;
}

/** The requests on either side of a compaction, unless more than it and some new text lies between them. */
function requestsAround(conversation: Conversation, { startedAt }: Span, turns: Turn[]): Sent[] {
  const sent = turns.flatMap((turn) => turn.requests.map((request) => ({ turn, request })));
  const before = sent.findLast(({ request }) => request.startedAt < startedAt);
  const after = sent.find(({ request }) => request.startedAt >= startedAt);
  const threadOf = ({ request }: Sent): unknown => bodyOf(request)?.prompt_cache_key;
  if (!before || !after || !bodyOf(after.request) || threadOf(before) !== threadOf(after)) return [];
  const compactions = conversation
    .steps("native-compaction")
    .filter((each) => each.startedAt > before.request.startedAt && each.startedAt <= after.request.startedAt);
  const bringsImage = partsOf(after.turn, after.request)?.some(
    ({ source, item }) => source === "prompt" && item && isUncountable(item),
  );
  return compactions.length === 1 && !bringsImage ? [before, after] : [];
}

/** Corrects the saving of Codex's compaction `stepId` by the provider's counts. `next` sent the request after it. */
export const reportedSaving = derivedByKey((next: Turn, stepId: number, counted: Saving): Saving => {
  const { conversation } = next;
  const step = conversation.find(stepId)?.step;
  const turns = [next.turnBefore, next].filter((turn) => turn !== undefined);
  const [before, after] = step ? requestsAround(conversation, step, turns).map(measure) : [];
  if (!before || !after) return counted;
  // The two requests also differ by a reply and a prompt, so only what their text leaves unexplained is compared.
  const freed = counted.before + before.unseen - (counted.after + after.unseen);
  return { ...counted, reported: { before: before.reported, after: after.reported }, freed };
});
