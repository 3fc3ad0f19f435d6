import type { ReactElement } from "react";
import { Term } from "../common/Term.tsx";

/** A row of labelled figures. One without a value is left out. */
export function Figures({ figures }: { figures: Record<string, string | undefined> }): ReactElement {
  return (
    <dl className="figures">
      {Object.entries(figures)
        .filter(([, value]) => value !== undefined)
        .map(([label, value]) => (
          <div key={label}>
            <dt>
              <Term>{label}</Term>
            </dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
