import { underCauses } from "../../analysis/findings/causes.ts";
import type { ReportedFinding } from "../../analysis/findings/reported.ts";
import type { HostId } from "../../domain/settings/choices.ts";
import { DEFAULT_SETUP, type Setup } from "../../domain/settings/setup.ts";
import { bySeverity } from "../../domain/views/blame.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import { InputError } from "../../support/errors.ts";
import { check, type CaseResult } from "../../workflows/check/check.ts";
import { setupFromFlags, type SetupFlags } from "./setup-flags.ts";

const REPORT_VERSION = 1;

export interface CheckOptions extends SetupFlags {
  case?: string[];
  keep?: boolean;
}

export interface CheckPlan {
  setup: Setup;
  only?: string[];
  keep?: boolean;
}

/** What `check --json` prints. Programs depend on it: add fields, never change or remove them. */
export interface CheckReport {
  version: number;
  engine: string;
  /** Absent when no case ran. */
  host?: HostId;
  ok: boolean;
  interrupted: boolean;
  cases: CaseResult[];
  /** One for each kind, the worst first, with the cases that had it. */
  findings: (ReportedFinding & { cases: string[] })[];
}

export async function planCheck(engine: string, options: CheckOptions): Promise<CheckPlan> {
  if (engine.trim() === "") throw new InputError("Name the engine to check");
  const setup = { ...DEFAULT_SETUP, host: "auto" as const, ...(await setupFromFlags({ ...options, engine })) };
  return { setup, only: options.case?.map((id) => id.trim().toLowerCase()), keep: options.keep };
}

export async function checkEngine(
  manager: SessionManager,
  { setup, only, keep }: CheckPlan,
  { signal, onCase }: { signal: AbortSignal; onCase(result: CaseResult): void },
): Promise<CheckReport> {
  const cases: CaseResult[] = [];
  for await (const result of check(manager, setup, { signal, only, keep })) {
    cases.push(result);
    onCase(result);
  }
  const ok = !signal.aborted && cases.every(({ status }) => status !== "failed");
  const findings = acrossCases(cases);
  return {
    version: REPORT_VERSION,
    engine: setup.engine,
    host: cases[0]?.host,
    ok,
    interrupted: signal.aborted,
    cases,
    findings,
  };
}

function acrossCases(cases: CaseResult[]): CheckReport["findings"] {
  const kinds = new Map<string, CheckReport["findings"][number]>();
  for (const { id, findings } of cases) {
    for (const finding of findings) {
      const key = [finding.rule, finding.severity, finding.blame, finding.fix, finding.causedBy].join();
      const known = kinds.get(key) ?? { ...finding, cases: [] };
      kinds.set(key, { ...known, cases: [...new Set([...known.cases, id])] });
    }
  }
  const findings = [...kinds.values()].toSorted(bySeverity);
  return underCauses(findings, ({ causedBy }) => findings.find(({ rule }) => rule === causedBy));
}
