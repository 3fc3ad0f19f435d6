import type { Finding } from "../../analysis/findings/finding.ts";
import { worstOf, type Severity } from "../../domain/views/blame.ts";
import { byHarm, costOfAll, type Cost } from "../../domain/views/cost.ts";
import type { ScannedSession } from "./scanned.ts";
/** One fault over all the sessions that have it. */
export interface Cause {
  rule: string;
  severity: Severity;
  sessions: number;
  cost: Cost;
  /** The rules of the findings that it explains. */
  effects: string[];
  /** The dearest of its findings, and the session that has it. */
  worst: Finding;
  in: Pick<ScannedSession, "path" | "session" | "key">;
}

/** The findings of a session that no other explains, each with its effects. A cause may have been muted. */
function rootsIn({ findings, path, session, key }: ScannedSession): Cause[] {
  const roots: Cause[] = [];
  for (const finding of findings) {
    const { rule, severity, cost, causedBy } = finding;
    const root = roots.at(-1);
    if (root && causedBy && [root.rule, ...root.effects].includes(causedBy)) {
      root.effects.push(rule);
      root.severity = (worstOf([root, finding]) ?? root).severity;
    } else roots.push({ rule, severity, sessions: 1, cost, effects: [], worst: finding, in: { path, session, key } });
  }
  return roots;
}

/** The worst first, and of those the dearest. */
export function causesIn(sessions: ScannedSession[]): Cause[] {
  const byRule = Map.groupBy(sessions.flatMap(rootsIn).toSorted(byHarm), ({ rule }) => rule);
  const causes = Array.from(byRule.values(), (alike) => ({
    ...(alike[0] as Cause),
    sessions: new Set(alike.map((each) => each.in.path + each.in.session)).size,
    cost: costOfAll(alike.map(({ cost }) => cost)),
    effects: [...new Set(alike.flatMap(({ effects }) => effects))],
  }));
  return causes.toSorted(byHarm);
}
