import type { Tokens } from "../../lifecycle/domain/pricing.ts";

/** Cached or not. */
export const inputOf = ({ input, cacheRead, cacheWrite }: Tokens): number => input + cacheRead + cacheWrite;
