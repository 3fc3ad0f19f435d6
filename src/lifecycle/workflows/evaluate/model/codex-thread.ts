import { MAX_RESULT_BYTES, shortened } from "../../../domain/codex/conventions.ts";
import { CODEX_REPORTED_SHARE, DEFAULT_CONTEXT_WINDOW, usableTokens } from "../../../domain/projection/limits.ts";
import { itemText } from "../../../domain/requests/items.ts";
import { configuredWindowOf } from "../../../domain/settings/providers.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import { sum } from "../../../support/basics.ts";
import { estimateTokensIn } from "../../../support/estimate.ts";
import type { Part, PartMaker } from "../measure/parts.ts";

// What Codex does with a thread, as measured on the pinned version with gpt-5.5. A test holds this to the real one.

/** Its tools, which a local compaction's request lacks, and with them its instructions and the environment. */
export const TOOL_TOKENS = 1126;
export const OWN_TOKENS = TOOL_TOKENS + 5910;
/** What it asks a local summary with, and what it puts before the answer. */
export const COMPACTION_PROMPT_TOKENS = 90;
export const SUMMARY_PREAMBLE_TOKENS = 77;
/** The lines that it puts before a command's output. */
export const COMMAND_HEADER_TOKENS = 36;
/** The tag around a block of instructions. */
export const BLOCK_TOKENS = 25;

const BYTES_PER_TOKEN = 4;
const KEPT_PROMPT_TOKENS = { local: 20_000, hosted: 64_000 };
const MAX_RESULT_TOKENS = MAX_RESULT_BYTES / BYTES_PER_TOKEN;
/** The share of the window at which Codex compacts. */
const COMPACT_AT = 0.9;

export interface ThreadTerms {
  /** The provider refuses a larger request. */
  window: number;
  /** What Codex takes the window to be. */
  believed: number;
  limit: number;
  /** Whether `limit` counts only what was added since the thread's first request, or its first after a compaction. */
  countsGrowth: boolean;
  isHosted: boolean;
}

/**
 * OpenClaw gives Codex the configured budget as the model's window. One that Codex's own instructions would fill is
 * widened to leave the conversation the room that an engine gets. A `codexConfig` that sets either limit has its way.
 */
export function threadTermsOf(setup: Setup, modelWindow = Infinity): ThreadTerms {
  const { codexConfig, modelSource, tokenBudget = configuredWindowOf(setup) } = setup;
  const numberAt = (key: string): number | undefined =>
    typeof codexConfig[key] === "number" ? codexConfig[key] : undefined;
  const ownLimit = numberAt("model_auto_compact_token_limit");
  const budget = ownLimit === undefined ? tokenBudget : undefined;
  const believed =
    numberAt("model_context_window") ??
    (budget
      ? Math.max(budget, (OWN_TOKENS + usableTokens(budget)) / COMPACT_AT)
      : DEFAULT_CONTEXT_WINDOW / CODEX_REPORTED_SHARE);
  return {
    window: Math.min(believed, modelWindow),
    believed,
    limit: Math.min(ownLimit ?? Infinity, believed * COMPACT_AT),
    countsGrowth: codexConfig.model_auto_compact_token_limit_scope === "body_after_prefix",
    isHosted: modelSource === "offline-hosted" || modelSource === "sign-in",
  };
}

const estimated = ({ item }: Part): number => estimateTokensIn(Buffer.byteLength(itemText(item)));

const cut = (text: string, tokens: number): string => shortened(text, tokens * BYTES_PER_TOKEN);

export class CodexThread {
  parts: Part[] = [];
  readonly #terms: ThreadTerms;
  readonly #maker: PartMaker;
  /** Codex goes by the provider's count of the last call, and estimates what it has added since. */
  #counted?: { first: number; total: number };

  constructor(terms: ThreadTerms, maker: PartMaker) {
    this.#terms = terms;
    this.#maker = maker;
  }

  get isFull(): boolean {
    if (!this.#counted) return false;
    const { first, total } = this.#counted;
    const { limit, countsGrowth, believed } = this.#terms;
    return total - (countsGrowth ? first : 0) >= limit || total >= believed * CODEX_REPORTED_SHARE;
  }

  /** Returns the tool results that were too long to go in whole. */
  add(parts: Part[]): Part[] {
    const shortened: Part[] = [];
    for (const given of parts) {
      const isTooLong = given.role === "toolResult" && estimated(given) > MAX_RESULT_TOKENS;
      const part = isTooLong ? this.#cut(given, MAX_RESULT_TOKENS) : given;
      if (isTooLong) shortened.push(given);
      this.parts.push(part);
      if (this.#counted) this.#counted.total += estimated(part);
    }
    return shortened;
  }

  answered(inputTokens: number, output: Part[]): void {
    this.parts.push(...output);
    const total = inputTokens + sum(output, ({ tokens }) => tokens);
    this.#counted = { first: this.#counted?.first ?? inputTokens, total };
  }

  /** Only the newest of the user's messages stay, and a projection is one. */
  compact(summary: Part): void {
    let room = KEPT_PROMPT_TOKENS[this.#terms.isHosted ? "hosted" : "local"];
    const kept: Part[] = [];
    for (const part of this.parts.filter(({ role }) => role === "user").toReversed()) {
      if (room <= 0) break;
      kept.unshift(estimated(part) <= room ? part : this.#cut(part, room));
      room -= estimated(part);
    }
    this.parts = [...kept, summary];
    this.#counted = undefined;
  }

  #cut({ item }: Part, tokens: number): Part {
    const text = cut(itemText(item), tokens);
    return item.type === "function_call_output"
      ? this.#maker.of({ ...item, output: text })
      : this.#maker.ofText("user", text);
  }
}
