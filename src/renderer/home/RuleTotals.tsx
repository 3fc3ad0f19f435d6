import type { ReactElement } from "react";
import { plural } from "../../lifecycle/support/basics.ts";
import type { RuleTotal } from "../../lifecycle/workflows/scan/table.ts";

const idsOf = (rules: RuleTotal[]): string => rules.map(({ id }) => id).join(", ");

/** What silence means: which rules looked, and which could not. */
export function RuleTotals({ rules }: { rules: RuleTotal[] }): ReactElement | false {
  const { ran = [], skipped = [] } = Object.groupBy(rules, (rule) => (rule.ran + rule.failed > 0 ? "ran" : "skipped"));
  const failed = rules.filter((rule) => rule.failed > 0);
  return (
    ran.length > 0 && (
      <section className="rule-totals" aria-label="Rules">
        <details className="muted">
          <summary>
            {plural(ran.length, "rule")} ran, {skipped.length} skipped
          </summary>
          <p>Ran wherever a file holds what they need: {idsOf(ran)}.</p>
          <p>Skipped, since no file here holds what they need: {idsOf(skipped)}.</p>
        </details>
        {failed.length > 0 && (
          <p className="notice error">These failed, and may have missed something: {idsOf(failed)}.</p>
        )}
      </section>
    )
  );
}
