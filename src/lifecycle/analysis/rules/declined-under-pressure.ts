import { usableTokens } from "../../domain/projection/limits.ts";
import { formatCount } from "../../support/basics.ts";
import { eachAttempt, type Attempt } from "../findings/attempts.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

function judge({
  step,
  compacted,
  forced,
  reason,
  budget,
  claimed,
  counted,
  ownsCompaction,
}: Attempt): Hit | undefined {
  const tokens = counted.after ?? counted.before ?? 0;
  if (compacted || !forced || !ownsCompaction || tokens <= usableTokens(budget)) return undefined;
  const own = claimed.before ? `, ${formatCount(claimed.before)} by its own count,` : "";
  return {
    severity: "warning",
    blame: "engine",
    message: `The engine declined a forced compaction${reason} with an assembly of ${formatCount(tokens)} tokens${own} against a usable budget of ${formatCount(usableTokens(budget))}.`,
    fix: "Compact whenever force is true, and measure against the host's tokenBudget and currentTokenCount.",
    place: atStep(step),
  };
}

export const declinedUnderPressure: Rule = {
  id: "declined-under-pressure",
  version: 2,
  needs: ["assembly"],
  scope: "session",
  check: eachAttempt(judge),
};
