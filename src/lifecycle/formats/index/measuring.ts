import { promptTokens } from "../../domain/engine/runtime-context.ts";
import type { Tokens } from "../../domain/pricing.ts";
import { sum } from "../../support/basics.ts";
import type { History, Item } from "./file-index.ts";

/** Even one very repetitive item takes no fewer tokens than this, and none more than one for each byte. */
const MOST_BYTES_PER_TOKEN = 8;
/** A runtime may send no more than this of a longer result. */
const SURELY_SENT_BYTES = 16_000;
/** What a provider puts around an item, and what a runtime adds to a prompt. */
const FRAMING_TOKENS = 50;
/** An image weighs about as much as a text of this size. */
const IMAGE_BYTES = 5000;

export const isByModel = ({ role }: Item): boolean => ["assistant", "toolCall", "reasoning"].includes(role);
const weightOf = ({ bytes, images = [] }: Item): number => 1 + bytes + images.length * IMAGE_BYTES;

function share(tokens: number, items: Item[]): void {
  const weight = sum(items, weightOf);
  for (const item of items) item.tokens = Math.round((tokens * weightOf(item)) / weight);
}

/** Gives items their sizes by the provider's counts: what a request counts beyond the one before is what was added. */
export class Measuring {
  #last?: { sent: History; usage: Tokens; model: string };

  note(sent: History, usage: Tokens, model: string): void {
    const last = this.#last;
    this.#last = { sent, usage, model };
    if (last?.sent.items !== sent.items || last.model !== model) return;
    const added = sent.items
      .slice(last.sent.length, sent.length)
      .filter((item) => !item.isExcluded && !item.isAbandoned);
    const [growth, { output }] = [promptTokens(usage) - promptTokens(last.usage), last.usage];
    const least = (items: Item[]): number =>
      sum(items, ({ bytes }) => Math.min(bytes, SURELY_SENT_BYTES)) / MOST_BYTES_PER_TOKEN;
    if (growth < least(added) || growth > sum(added, weightOf) + added.length * FRAMING_TOKENS + output) return;

    // Within a turn a reply is sent back whole, with the thinking that has no text here.
    const { reply = [], others = [] } = Object.groupBy(added, (item) => (isByModel(item) ? "reply" : "others"));
    const isWithinTurn = others.length > 0 && others.every(({ role }) => role === "toolResult");
    if (!isWithinTurn || reply.length === 0 || growth - output < least(others)) return share(growth, added);
    share(output, reply);
    share(growth - output, others);
  }
}
