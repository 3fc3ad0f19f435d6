import { countTokens as count } from "gpt-tokenizer/encoding/o200k_base";
import { LRUCache } from "lru-cache";
import { digestText } from "./values.ts";

// Loading this module costs about 140 MB and counting is slow, so only workers import it.

const counted = new LRUCache<string, number>({ max: 200_000 });
/** By default the tokenizer throws on text that spells a special token. */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

/** An o200k_base count of the text alone, without a provider's framing of messages. */
export function countTokens(text: string): number {
  const key = digestText(text);
  const tokens = counted.get(key) ?? count(text, AS_PLAIN_TEXT);
  counted.set(key, tokens);
  return tokens;
}
