import type { ReactElement } from "react";

/** A row of labelled figures. One without a value is left out. */
export function Figures({ figures }: { figures: Record<string, string | undefined> }): ReactElement {
  return (
    <dl className="figures">
      {Object.entries(figures)
        .filter(([, value]) => value !== undefined)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
