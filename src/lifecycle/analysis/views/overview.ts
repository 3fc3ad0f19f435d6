import { compactionsOf, turnAfter, type Compaction } from "../compactions/compactions.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import { derived } from "../conversation/derived.ts";
import { spentOn, totalOf, type Spent } from "./spent.ts";

export interface OverviewCompaction extends Compaction {
  /** The next turn began a new thread, so what Codex did to the old one never reached the model. */
  leavesThread: boolean;
}

export interface Overview {
  turns: number;
  /** On every model call, those of compactions and of the engine included. */
  spent?: Spent;
  compactionCount: number;
  /** One page of them. */
  compactions: OverviewCompaction[];
}

const spentIn = derived((entry: Entry) => spentOn(entry.steps("request")));

export function overviewOf(conversation: Conversation, { offset, limit }: { offset: number; limit: number }): Overview {
  const compactions = compactionsOf(conversation);
  return {
    turns: conversation.turns.length,
    spent: totalOf(conversation.entries.map(spentIn)),
    compactionCount: compactions.length,
    compactions: compactions.slice(offset, offset + limit).map((compaction) => {
      const next = compaction.trigger === "manual" ? turnAfter(conversation, compaction) : undefined;
      return { ...compaction, leavesThread: next?.projection?.newThread !== undefined };
    }),
  };
}
