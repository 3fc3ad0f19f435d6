import type { Usage } from "../../../domain/engine/contract.ts";
import { NO_TOKENS, totalOf, type Tokens } from "../../../domain/pricing.ts";
import { tokensOf, type Part } from "./parts.ts";

/** A model call of the conversation. */
export interface ModelledRequest {
  /** The runtime's own instructions and tools, which come first. */
  ownTokens: number;
  parts: Part[];
}

export const sizeOf = ({ ownTokens, parts }: ModelledRequest): number => ownTokens + tokensOf(parts);

/** Counts what the provider would bill. It caches the items that a request shares with the start of the one before. */
export class Meter {
  /** What was not cached is written to the cache, at the price of that where it has one. */
  total: Tokens = NO_TOKENS;
  #previous?: string[];

  forgetCache(): void {
    this.#previous = undefined;
  }

  cachedOf({ ownTokens, parts }: ModelledRequest): number {
    const previous = this.#previous;
    if (!previous) return 0;
    const change = parts.findIndex(({ key }, index) => key !== previous[index]);
    return ownTokens + tokensOf(change < 0 ? parts : parts.slice(0, change));
  }

  bill(request: ModelledRequest, answer: Part[]): Usage {
    const [size, cacheRead, output] = [sizeOf(request), this.cachedOf(request), tokensOf(answer)];
    this.#previous = request.parts.map(({ key }) => key);
    this.total = totalOf([this.total, { cacheRead, cacheWrite: size - cacheRead, output }]);
    return { input: size - cacheRead, cacheRead, cacheWrite: 0, output, total: size + output };
  }
}
