import type { Evidence } from "../../domain/views/pin.ts";
import { numberOf, type Conversation } from "../conversation/conversation.ts";
import { contextOf } from "./evidence.ts";

/** How much of the conversation the model held in a turn, with its reply and without the instructions. */
export interface Tally {
  turn: number;
  evidence: Evidence;
  /** Those that surely were there. */
  items: number;
  /** Those that an unrecorded cut may have taken. */
  itemsInDoubt: number;
  doubt?: string;
}

/** Of the newest turn whose context is known. */
export function lastTallyOf({ turns }: Conversation): Tally | undefined {
  const turn = turns.findLast((each) => contextOf(each));
  const context = turn && contextOf(turn);
  if (!context) return undefined;
  const counts = { items: 0, itemsInDoubt: 0 };
  context.eachPart(({ layer }, isInDoubt) => {
    if (layer !== "runtime" && layer !== "addition") counts[isInDoubt ? "itemsInDoubt" : "items"] += 1;
  });
  return { turn: numberOf(turn), evidence: context.evidence, ...counts, doubt: context.doubt?.cause };
}
