import type { RunReport } from "../lifecycle/app/commands/run-report.ts";
import { describeHarm } from "../lifecycle/domain/views/cost.ts";

/** One line for each, with an effect set in under its cause. Each names its engine, since a session may switch. */
export const describeFindings = (findings: RunReport["findings"]): string[] =>
  findings.map(({ severity, rule, turn, engine, message, causedBy, cost }) => {
    const notes = [turn && `turn ${turn}`, engine, causedBy && `because of ${causedBy}`].filter(Boolean).join(", ");
    return `${causedBy ? "  " : ""}${severity} ${rule}${notes && ` (${notes})`}: ${message}${cost ? ` Cost: ${describeHarm(cost)}.` : ""}`;
  });

/** An effect has no fix of its own, and findings that share one say it once. */
export const describeWithFixes = (findings: RunReport["findings"]): string[] =>
  describeFindings(findings).flatMap((line, at) => {
    const { fix, causedBy } = findings[at] ?? {};
    const isNew = !causedBy && findings.findIndex((each) => !each.causedBy && each.fix === fix) === at;
    return isNew ? [line, `  Fix: ${fix}`] : line;
  });
