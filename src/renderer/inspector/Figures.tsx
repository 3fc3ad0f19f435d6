import type { ReactElement } from "react";
import { Term } from "../common/Term.tsx";

type ByLabel = Record<string, string | undefined>;

/** A row of labelled figures. One without a value is left out. `notes` say on hover what a figure rests on. */
export function Figures({ figures, notes }: { figures: ByLabel; notes?: ByLabel }): ReactElement {
  return (
    <dl className="figures">
      {Object.entries(figures)
        .filter(([, value]) => value !== undefined)
        .map(([label, value]) => (
          <div key={label} title={notes?.[label]}>
            <dt>
              <Term meaning={notes?.[label]}>{label}</Term>
            </dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
