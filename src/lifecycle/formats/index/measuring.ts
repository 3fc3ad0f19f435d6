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

export const isByModel = ({ role }: Item): boolean =>
  role === "assistant" || role === "toolCall" || role === "reasoning";
const weightOf = ({ bytes, images }: Item): number => 1 + bytes + (images?.length ?? 0) * IMAGE_BYTES;
const leastOf = ({ bytes }: Item): number => Math.min(bytes, SURELY_SENT_BYTES) / MOST_BYTES_PER_TOKEN;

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
    const reply: Item[] = [];
    const others: Item[] = [];
    for (let at = last.sent.length; at < sent.length; at += 1) {
      const item = sent.items[at] as Item;
      if (!item.isExcluded && !item.isAbandoned) (isByModel(item) ? reply : others).push(item);
    }
    const added = [...reply, ...others];
    const growth = promptTokens(usage) - promptTokens(last.usage);
    const { output } = last.usage;
    if (growth < sum(added, leastOf) || growth > sum(added, weightOf) + added.length * FRAMING_TOKENS + output) return;

    // Within a turn a reply is sent back whole, with the thinking that has no text here.
    const isWithinTurn = others.length > 0 && others.every(({ role }) => role === "toolResult");
    if (!isWithinTurn || reply.length === 0 || growth - output < sum(others, leastOf)) return share(growth, added);
    share(output, reply);
    share(growth - output, others);
  }
}
