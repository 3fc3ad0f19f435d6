import type { Call } from "../../domain/calls.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import { derived } from "../../support/derived.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { ledgerOf } from "../ledger/ledger.ts";

const sizeOf = (call: Call | undefined): number | undefined =>
  call && call.usage !== "incomplete" && call.sumOf === undefined ? promptTokens(call.usage) : undefined;

/** By the list of items that they were sent a part of. A compaction ends one such list, and begins the next. */
const callsByHistory = derived((conversation: Conversation) =>
  Map.groupBy(
    ledgerOf(conversation).filter(({ kind }) => kind !== "compaction"),
    ({ sent }) => sent?.earlier.items,
  ),
);

/** The requests on either side of a compaction in a file, as the provider counted them. */
export function countedSizes(
  conversation: Conversation,
  stepId: number,
): { before: number; after: number } | undefined {
  const histories = conversation.find(stepId)?.step.indexed?.histories;
  if (!histories) return undefined;
  const [earlier, later] = [histories.before, histories.after].map((items) => callsByHistory(conversation).get(items));
  const [before, after] = [sizeOf(earlier?.at(-1)), sizeOf(later?.[0])];
  return before && after ? { before, after } : undefined;
}
