import type { ReactElement } from "react";
import { plural } from "../lifecycle/support/basics.ts";
import type { Diff } from "../lifecycle/support/diff.ts";

const LINE_CLASSES: Record<string, string> = { "+": "diff-added", "-": "diff-removed", "@": "diff-gap" };

export const describeDiff = ({ added, removed }: Diff): string =>
  added + removed === 0 ? "identical" : `${plural(added, "line")} added, ${removed} removed`;

export function DiffView({ diff }: { diff: Diff }): ReactElement {
  if (diff.lines.length === 0) return <p className="muted">There is no difference.</p>;
  return (
    <pre className="diff">
      {diff.lines.map((line, index) => (
        <div key={index} className={LINE_CLASSES[line.charAt(0)]}>
          {line}
        </div>
      ))}
      {diff.omittedLines > 0 && <div className="diff-gap">… and {plural(diff.omittedLines, "more line")}</div>}
    </pre>
  );
}
