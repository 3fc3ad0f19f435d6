import type { RunReport } from "../lifecycle/app/commands/run-report.ts";

/** One line for each, with an effect set in under its cause. */
export const describeFindings = (findings: RunReport["findings"]): string[] =>
  findings.map(({ severity, rule, turn, message, causedBy }) => {
    const notes = [turn && `turn ${turn}`, causedBy && `because of ${causedBy}`].filter(Boolean).join(", ");
    return `${causedBy ? "  " : ""}${severity} ${rule}${notes && ` (${notes})`}: ${message}`;
  });
