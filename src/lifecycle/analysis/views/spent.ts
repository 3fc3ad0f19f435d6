import { promptTokens } from "../../domain/engine/runtime-context.ts";
import type { Step } from "../../domain/source.ts";
import { sum } from "../../support/basics.ts";

/** Tokens, as the provider counted them. */
export interface Spent {
  requests: number;
  /** With the part that was `cached`. */
  input: number;
  cached: number;
  output: number;
}

/** Undefined for nothing. */
export function totalOf(parts: (Spent | undefined)[]): Spent | undefined {
  const known = parts.filter((part) => part !== undefined);
  const total = (field: keyof Spent): number => sum(known, (part) => part[field]);
  if (known.length === 0) return undefined;
  return { requests: total("requests"), input: total("input"), cached: total("cached"), output: total("output") };
}

/** Undefined when the provider counted none of them. It reads no request's body. */
export const spentOn = (requests: Step<"request">[]): Spent | undefined =>
  totalOf(
    requests.map(
      ({ output: { usage } = {} }) =>
        usage && { requests: 1, input: promptTokens(usage), cached: usage.cacheRead, output: usage.output },
    ),
  );
