import type { ReactElement } from "react";
import { describeHarm } from "../../lifecycle/domain/views/cost.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import type { Cause } from "../../lifecycle/workflows/scan/causes.ts";
import { Button } from "../common/buttons.tsx";
import { ALL, filterBy, useFilters } from "./filters.ts";

/** What to act on: each fault once, with what it cost in all. Pressing one filters by it. */
export function Causes({ causes }: { causes: Cause[] }): ReactElement | false {
  const chosen = useFilters((filters) => filters.rule);
  return (
    causes.length > 0 && (
      <ul className="causes" aria-label="What to act on">
        {causes.map(({ rule, severity, sessions, cost, worst: { message, fix } }) => (
          <li key={rule}>
            <Button
              label={`${rule}: ${plural(sessions, "session")}`}
              aria-label={`${rule}: ${plural(sessions, "session")}`}
              className={`toned tone-${severity}`}
              aria-pressed={rule === chosen}
              run={() => filterBy({ rule: rule === chosen ? ALL : rule, by: "session" })}
            >
              {rule}
            </Button>
            <strong>{describeHarm(cost)}</strong>
            <span className="muted">{plural(sessions, "session")}</span>
            <span>
              <span className="clip muted" title={message}>
                {message}
              </span>
              {fix}
            </span>
          </li>
        ))}
      </ul>
    )
  );
}
