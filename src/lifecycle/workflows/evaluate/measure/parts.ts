import { LRUCache } from "lru-cache";
import { isSummaryText } from "../../../domain/engine/messages.ts";
import { parsePrompt } from "../../../domain/projection/format.ts";
import { messageItem } from "../../../domain/projection/items.ts";
import { itemRole, itemText, type HistoryItem } from "../../../domain/requests/items.ts";
import { sum } from "../../../support/basics.ts";
import { countTokens } from "../../../support/tokens.ts";
import { digestText, parseRecord } from "../../../support/values.ts";
import type { Conditions } from "../conditions.ts";
import { textsIn, type FactFinder } from "./facts.ts";

const REMEMBERED_PASSAGES = 200_000;
/** A longer projection is added up from its sections, each of which is counted only once. */
const COUNTED_WHOLE_CHARS = 8000;
/** What a projection puts around all its sections, and before each. */
const FRAME_TOKENS = 22;
const LABEL_TOKENS = 3;

/** A message's text, wherever in a request it has come to be. */
export interface Passage {
  text: string;
  /** It is not the conversation's own words, but a summary or instructions. */
  isRetold: boolean;
  tokens: number;
  facts: ReadonlySet<string>;
}

/** An item of a modelled request. A projected prompt has a passage for each message in it. */
export interface Part {
  item: HistoryItem;
  /** An item's role, or `summary` or `instructions` for what the runtime writes. */
  role: string;
  /** Equal for equal items, which is what a prompt cache goes by. */
  key: string;
  tokens: number;
  passages: Passage[];
}

export const tokensOf = (parts: readonly { tokens: number }[]): number => sum(parts, ({ tokens }) => tokens);

export const factsOf = (parts: readonly Part[]): Set<string> =>
  new Set(parts.flatMap(({ passages }) => passages.flatMap(({ facts }) => [...facts])));

/** Turns items into parts. A text is counted and searched once, however many projections repeat it. */
export class PartMaker {
  readonly #finder: FactFinder;
  readonly #scale: number;
  readonly #turnTokens: number;
  // It holds no text, since a section would keep the whole of its prompt alive.
  readonly #measures = new LRUCache<string, Pick<Passage, "tokens" | "facts">>({ max: REMEMBERED_PASSAGES });

  constructor(
    finder: FactFinder,
    { scale = 1, turnTokens = 0 }: Partial<Pick<Conditions, "scale" | "turnTokens">> = {},
  ) {
    this.#turnTokens = Math.round(turnTokens);
    this.#finder = finder;
    this.#scale = scale;
  }

  of(item: HistoryItem, role = itemRole(item)): Part {
    const text = itemText(item);
    const key = digestText(text);
    const extra = role === "user" ? this.#turnTokens : 0;
    const projected = role === "user" ? parsePrompt(text) : undefined;
    if (!projected) {
      const readable = item.type === "function_call" ? textsIn(parseRecord(item.arguments)).join("\n") : text;
      const passage = this.#passage(role, text, readable, key);
      return { item, role, key, tokens: passage.tokens + extra, passages: [passage] };
    }
    const sections = projected.sections.map((section) => this.#passage(section.role, section.text));
    const passages = [...sections, this.#passage(role, projected.rest)];
    const tokens =
      text.length <= COUNTED_WHOLE_CHARS
        ? Math.round(countTokens(text) * this.#scale)
        : tokensOf(passages) + FRAME_TOKENS + sections.length * LABEL_TOKENS;
    return { item, role, key, tokens: tokens + extra, passages };
  }

  ofText(role: "user" | "summary" | "instructions", text: string): Part {
    return this.of(messageItem(role === "instructions" ? "developer" : "user", text), role);
  }

  #passage(role: string, sent: string, readable = sent, key = digestText(sent)): Passage {
    // A projection writes `$name` with a full-width sigil.
    const text = readable.replaceAll("＄", "$");
    const measure = this.#measures.get(key) ?? {
      tokens: Math.round(countTokens(sent) * this.#scale),
      facts: this.#finder.in(text),
    };
    this.#measures.set(key, measure);
    return { text, isRetold: /summary$|^instructions$/i.test(role) || isSummaryText(text), ...measure };
  }
}
