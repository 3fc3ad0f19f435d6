import { eachAttempt, type Attempt } from "../findings/attempts.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

function judge({ step, compacted, reason, ownsCompaction, delegated }: Attempt): Hit | undefined {
  if (compacted || delegated || ownsCompaction !== false) return undefined;
  return {
    severity: "warning",
    blame: "engine",
    message: `The engine does not own compaction, yet its compact neither compacted${reason} nor delegated, so nothing can recover from an overflow.`,
    fix: "Return delegateCompactionToRuntime(params) from compact, or set ownsCompaction and compact yourself.",
    place: atStep(step),
  };
}

export const nobodyCompacts: Rule = {
  id: "nobody-compacts",
  version: 2,
  needs: ["assembly", "host"],
  scope: "session",
  check: eachAttempt(judge),
};
