import type { ReactNode } from "react";
import { describeCost, type Totals } from "../../lifecycle/domain/totals.ts";
import { formatCount, formatShare } from "../../lifecycle/support/basics.ts";

export const figuresOf = (totals: Totals): Record<string, string | undefined> => ({
  Cost: describeCost(totals),
  Requests: formatCount(totals.requests),
  Input: `${formatCount(totals.inputTokens)} tokens`,
  Cached: totals.inputTokens > 0 ? formatShare(totals.cachedTokens / totals.inputTokens) : undefined,
  Output: `${formatCount(totals.outputTokens)} tokens`,
});

/** What a bill leaves out. */
export function Unseen({ sentences }: { sentences: string[] }): ReactNode {
  return (
    sentences.length > 0 && <p className="muted">Not in these figures: {sentences.join(" ").replaceAll("`", "")}</p>
  );
}
