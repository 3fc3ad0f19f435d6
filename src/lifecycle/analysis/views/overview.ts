import { derived } from "../../support/derived.ts";
import { compactionsOf, turnAfter, type Compaction } from "../compactions/compactions.ts";
import { numberOf, type Conversation, type Turn } from "../conversation/conversation.ts";
import { billOf, type SessionBill } from "../ledger/session-bill.ts";
import { failureOf } from "./steps.ts";

export interface OverviewCompaction extends Compaction {
  /** The next turn began a new thread, so what Codex did to the old one never reached the model. */
  leavesThread: boolean;
}

export interface Overview {
  turns: number;
  bill: SessionBill;
  /** The turns that failed, which need break no rule, and the newest of them. */
  failed?: { count: number; turn: number; rootId: number };
  compactionCount: number;
  /** Those from `offset` on. */
  offset: number;
  compactions: OverviewCompaction[];
}

const hasFailed = derived(({ root }: Turn) => failureOf(root) !== undefined);

export function overviewOf(conversation: Conversation, { offset, limit }: { offset: number; limit: number }): Overview {
  const failed = conversation.turns.filter((turn) => hasFailed(turn));
  const newest = failed.at(-1);
  const compactions = compactionsOf(conversation);
  return {
    turns: conversation.turns.length,
    failed: newest && { count: failed.length, turn: numberOf(newest), rootId: newest.id },
    bill: billOf(conversation),
    compactionCount: compactions.length,
    offset,
    compactions: compactions.slice(offset, offset + limit).map((compaction) => {
      const next = compaction.trigger === "manual" ? turnAfter(conversation, compaction) : undefined;
      return { ...compaction, leavesThread: next?.projection?.newThread !== undefined };
    }),
  };
}
