import { createRequire } from "node:module";
import type * as Tokenizer from "gpt-tokenizer/encoding/o200k_base";
import { LRUCache } from "lru-cache";
import { estimateTokensOf } from "./estimate.ts";
import { digestText } from "./values.ts";

// Counting is slow, so it never runs on a thread that a window or a session waits for.

/** More than any model's window holds. A longer text could keep the worker busy for seconds. */
const MAX_COUNTED_CHARS = 2_000_000;
/** By default the tokenizer throws on text that spells a special token. */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

const counted = new LRUCache<string, number>({ max: 200_000 });
/** Loaded on first use: it takes 0.3 s and 140 MB. */
let tokenizer: typeof Tokenizer | undefined;

/** Whether `countTokens` only estimates this text. */
export const isTooLongToCount = (text: string): boolean => text.length > MAX_COUNTED_CHARS;

/** An o200k_base count of the text alone, without a provider's framing of messages. */
export function countTokens(text: string): number {
  if (isTooLongToCount(text)) return estimateTokensOf(text);
  tokenizer ??= createRequire(import.meta.url)("gpt-tokenizer/encoding/o200k_base") as typeof Tokenizer;
  const key = digestText(text);
  const tokens = counted.get(key) ?? tokenizer.countTokens(text, AS_PLAIN_TEXT);
  counted.set(key, tokens);
  return tokens;
}
