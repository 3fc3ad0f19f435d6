import type { Usage } from "../../../domain/engine/contract.ts";
import { NO_TOKENS, totalOf, type Tokens } from "../../../domain/pricing.ts";
import type { CacheTerms } from "../conditions.ts";
import { tokensOf, type Part } from "./parts.ts";
/** A model call of the conversation. */
export interface ModelledRequest {
  /** The runtime's own instructions and tools, which come first. */
  ownTokens: number;
  parts: Part[];
  /** These begin with other instructions or tools than a turn does, and so share a cache only with their like. */
  kind?: "heartbeat" | "compaction" | "flush";
}

export const sizeOf = ({ ownTokens, parts }: ModelledRequest): number => ownTokens + tokensOf(parts);

const REMEMBERED_REQUESTS = 3;

/** Two projections can begin with the same messages. */
function sharedTokens(ours: Part[], theirs: Part[]): number {
  const change = ours.findIndex(({ key }, index) => key !== theirs[index]?.key);
  if (change < 0) return tokensOf(ours);
  const [passages = [], others = []] = [ours[change]?.passages, theirs[change]?.passages];
  const differing = passages.findIndex(({ text }, index) => text !== others[index]?.text);
  return tokensOf(ours.slice(0, change)) + tokensOf(passages.slice(0, Math.max(0, differing)));
}

/** Counts what the provider would bill. It caches what a request shares with the start of a recent one. */
export class Meter {
  /** What was not cached is written to the cache, at the price of that where it has one. */
  total: Tokens = NO_TOKENS;
  /** By the session's own clock. */
  now = 0;
  #billedAt = -Infinity;
  readonly #terms: CacheTerms;
  readonly #recent = new Map<ModelledRequest["kind"], { at: number; parts: Part[] }[]>();

  constructor(terms: CacheTerms) {
    this.#terms = terms;
  }

  /** Whether the pause since the last request is short enough for anything to be cached still. */
  get isWarm(): boolean {
    return this.now - this.#billedAt < this.#terms.lifeMs;
  }

  /** For a new thread, which has a prompt-cache key of its own. */
  changeKey(): void {
    if (!this.#terms.acrossThreads) this.#recent.clear();
  }

  endTurn(): void {
    if (!this.#terms.missesLastTurn) return;
    for (const each of this.#recent.get(undefined) ?? [])
      each.parts = each.parts.slice(0, each.parts.findLastIndex(({ role }) => role === "user") + 1);
  }

  forgetTurns(): void {
    this.#recent.delete(undefined);
  }

  /** A request's input, as cached and not. It is then in the cache itself. */
  read({ ownTokens, parts, kind }: ModelledRequest): { cacheRead: number; fresh: number } {
    const alive = (this.#recent.get(kind) ?? []).filter(({ at }) => this.now - at < this.#terms.lifeMs);
    const shared = Math.max(0, ...alive.map((each) => ownTokens + sharedTokens(parts, each.parts)));
    const cacheRead = Math.max(0, shared - this.#terms.slackTokens);
    this.#recent.set(kind, [...alive.slice(1 - REMEMBERED_REQUESTS), { at: this.now, parts }]);
    return { cacheRead: Math.round(cacheRead), fresh: Math.round(ownTokens + tokensOf(parts) - cacheRead) };
  }

  bill(request: ModelledRequest, output: number): Usage {
    const { cacheRead, fresh } = this.read(request);
    this.#billedAt = this.now;
    this.total = totalOf([this.total, { cacheRead, cacheWrite: fresh, output }]);
    return { input: fresh, cacheRead, cacheWrite: 0, output, total: fresh + cacheRead + output };
  }
}
