import { head } from "../support/basics.ts";
import { estimateTokens } from "./engine/estimate.ts";
import { imagesOf, textBlock, textOf, type AgentMessage } from "./engine/messages.ts";
// What OpenClaw 2026.9.6 does as a context fills, by its own figures. Both the `openclaw` host and an evaluation use these.

/** OpenClaw's own instructions would all but fill a smaller window. Such a budget is for trying an engine out. */
export const LEAST_REAL_WINDOW = 24_000;
/** Its instructions and tools with a small workspace, by runtime. */
export const USUAL_FIXED_TOKENS = { openclaw: 11_700, codex: 16_400 };
export const KEEP_RECENT_TOKENS = 20_000;

const RESERVE = { tokens: 20_000, share: 0.25 };
const FLUSH_LEAD_TOKENS = 4000;
const RESULT_CHARS = [
  { fromWindow: 200_000, chars: 64_000 },
  { fromWindow: 100_000, chars: 32_000 },
  { fromWindow: 0, chars: 16_000 },
];
const RESULT_SHARE = 0.3;
/** It sizes a tail with care: a margin on every count, and room for the longest summary that it takes. */
const CAUTION = { margin: 1.2, onFixed: 1.4, summaryTokens: 4800, charsPerResultToken: 2, tokensPerMessage: 18 };

export const reserveIn = (window: number): number => Math.min(RESERVE.tokens, Math.floor(window * RESERVE.share));

/** The built-in runtime compacts before a turn that would take this many tokens. */
export const compactionThreshold = (window: number): number => window - reserveIn(window);

export function flushThreshold(window: number): number {
  const threshold = compactionThreshold(window);
  return threshold - Math.min(FLUSH_LEAD_TOKENS, Math.floor(threshold / 2));
}

/** On the built-in runtime, a tool's result is cut to a length that goes by the window. */
export function withinResultCap<Result extends Pick<AgentMessage, "content">>(result: Result, window: number): Result {
  const { chars = 0 } = RESULT_CHARS.find(({ fromWindow }) => window >= fromWindow) ?? {};
  const [cap, message] = [Math.min(chars, Math.floor(window * RESULT_SHARE) * 4), { role: "toolResult", ...result }];
  const text = textOf(message);
  if (text.length <= cap) return result;
  const noteOf = (count: number): string => `\n[… ${count} more characters were cut]`;
  const kept = head(text, cap - noteOf(text.length).length);
  return { ...result, content: [textBlock(kept + noteOf(text.length - kept.length)), ...imagesOf(message)] };
}

export interface KeptTail {
  keepRecentTokens: number;
  window: number;
  fixedTokens: number;
}

/** Where the messages begin that an automatic compaction keeps: the newest tokens, as far as they leave it room. */
export function startOfTail(messages: AgentMessage[], { keepRecentTokens, window, fixedTokens }: KeptTail): number {
  const room = compactionThreshold(window) - fixedTokens * CAUTION.onFixed - CAUTION.summaryTokens;
  let [start, kept, cautious] = [messages.length, 0, 0];
  for (const [at, message] of [...messages.entries()].toReversed()) {
    const tokens = estimateTokens([message]);
    const isResult = message.role === "toolResult";
    kept += tokens;
    cautious +=
      ((isResult ? (tokens * 4) / CAUTION.charsPerResultToken : tokens) + CAUTION.tokensPerMessage) * CAUTION.margin;
    if (cautious > room && start < messages.length) break;
    if (!isResult) start = at;
    if (kept >= keepRecentTokens && !isResult) break;
  }
  return start;
}
