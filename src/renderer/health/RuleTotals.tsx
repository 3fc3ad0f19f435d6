import type { ReactElement } from "react";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import type { RuleTotal } from "../../lifecycle/workflows/scan/table.ts";
import { Button } from "../common/buttons.tsx";
import { ALL, filterBy, useFilters } from "./filters.ts";

const idsOf = (rules: RuleTotal[]): string => rules.map(({ id }) => id).join(", ");

/** In how many sessions each rule found something. Pressing one filters by it. */
export function RuleTotals({ rules }: { rules: RuleTotal[] }): ReactElement | false {
  const chosen = useFilters((filters) => filters.rule);
  const { ran = [], skipped = [] } = Object.groupBy(rules, (rule) => (rule.ran + rule.failed > 0 ? "ran" : "skipped"));
  const failed = rules.filter((rule) => rule.failed > 0);
  return (
    ran.length > 0 && (
      <section className="rule-totals" aria-label="Totals by rule">
        <div className="bar">
          {rules
            .filter(({ id, found }) => found > 0 || id === chosen)
            .map(({ id, severity = "info", found }) => (
              <Button
                key={id}
                label={`${id}: ${plural(found, "session")}`}
                aria-label={`${id}: ${plural(found, "session")}`}
                className={`toned tone-${severity}`}
                aria-pressed={id === chosen}
                run={() => filterBy({ rule: id === chosen ? ALL : id })}
              >
                {id} <strong>{formatCount(found)}</strong>
              </Button>
            ))}
        </div>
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
