import { itemText } from "../../../domain/requests/items.ts";
import { endsOf } from "../../../formats/openclaw/pruning.ts";
import { sum } from "../../../support/basics.ts";
import { PartMaker, type Part } from "../measure/parts.ts";
// OpenClaw's pruning of old tool results, once the provider's cache has lapsed.

const SOFT_FROM_SHARE = 0.3;
const HARD = { fromShare: 0.5, leastChars: 50_000, placeholder: "[Old tool result content cleared]" };
const SPARED_REPLIES = 3;
const CHARS_PER_TOKEN = 4;

const charsOf = (parts: Part[]): number => sum(parts, ({ item }) => itemText(item).length);
const callOf = ({ item }: Part): string | undefined =>
  item.type === "function_call_output" ? (item.call_id ?? undefined) : undefined;

export class Pruner {
  readonly #maker: PartMaker;
  /** By call, what stands for its result from now on. */
  readonly #standIns = new Map<string | undefined, Part>();

  constructor(maker: PartMaker) {
    this.#maker = maker;
  }

  applyTo(parts: Part[]): Part[] {
    return this.#standIns.size === 0 ? parts : parts.map((part) => this.#standIns.get(callOf(part)) ?? part);
  }

  pruneIn(held: Part[], window: number): void {
    const share = (): number => charsOf(this.applyTo(held)) / (window * CHARS_PER_TOKEN);
    const replies = held.flatMap(({ role }, at) => (role === "assistant" || role === "toolCall" ? at : []));
    const old = (): Part[] => this.applyTo(held.slice(0, replies.at(-SPARED_REPLIES) ?? 0)).filter(callOf);
    if (share() < SOFT_FROM_SHARE) return;
    for (const part of old()) {
      const text = itemText(part.item);
      const ends = endsOf(text);
      if (ends !== text) this.#replace(part, ends);
    }
    if (charsOf(old()) < HARD.leastChars) return;
    let excess = (share() - HARD.fromShare) * window * CHARS_PER_TOKEN;
    for (const part of old()) {
      if (excess < 0) return;
      excess -= charsOf([part]);
      this.#replace(part, HARD.placeholder);
    }
  }

  #replace(part: Part, output: string): void {
    if (part.item.type === "function_call_output")
      this.#standIns.set(callOf(part), this.#maker.of({ ...part.item, output }));
  }
}
