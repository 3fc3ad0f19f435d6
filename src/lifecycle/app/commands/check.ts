import { existsSync } from "node:fs";
import { underCauses } from "../../analysis/findings/causes.ts";
import type { ReportedFinding } from "../../analysis/findings/reported.ts";
import { foldLines, isAlarming, type PluginLog } from "../../analysis/views/plugin-log.ts";
import type { HostId } from "../../domain/settings/choices.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { bySeverity, type Severity } from "../../domain/views/blame.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import { InputError } from "../../support/errors.ts";
import { Baseline, readBaseline, type KnownFailure } from "../../workflows/check/baseline.ts";
import { check, type CaseResult } from "../../workflows/check/check.ts";
import { barsPlugin, verdictOn, type Verdict } from "../../workflows/check/verdict.ts";
import { wholeSetupFromFlags, type SetupFlags } from "./setup-flags.ts";

const REPORT_VERSION = 1;

export interface CheckOptions extends SetupFlags {
  case?: string[];
  keep?: boolean;
  failOn?: Severity;
  baseline?: string;
  updateBaseline?: boolean;
  verbose?: boolean;
}

export interface CheckPlan extends Pick<CheckOptions, "keep" | "failOn" | "updateBaseline" | "verbose"> {
  setup: Setup;
  only?: string[];
  known: KnownFailure[];
}

/** What `check --json` prints. */
export interface CheckReport extends PluginLog {
  version: number;
  engine: string;
  /** Absent when no case ran. */
  host?: HostId;
  ok: boolean;
  interrupted: boolean;
  verdict: Verdict;
  /** Why OpenClaw would not run the engine, where that fails the check. */
  refusals: string[];
  /** The entries of the baseline that no longer fail. */
  fixed: KnownFailure[];
  cases: CaseResult[];
  /** One for each kind, the worst first, with the cases that had it. */
  findings: (ReportedFinding & { cases: string[] })[];
}

export async function planCheck(engine: string, options: CheckOptions): Promise<CheckPlan> {
  const { keep, failOn, baseline, updateBaseline, verbose } = options;
  if (engine.trim() === "") throw new InputError("Name the engine to check");
  if (updateBaseline && baseline === undefined) throw new InputError("--update-baseline needs --baseline FILE");
  const setup = await wholeSetupFromFlags({ ...options, engine });
  const known = baseline === undefined || (updateBaseline && !existsSync(baseline)) ? [] : readBaseline(baseline);
  const only = options.case?.map((id) => id.trim().toLowerCase());
  return { setup, only, known, keep, failOn, updateBaseline, verbose };
}

export async function checkEngine(
  manager: SessionManager,
  { setup, known, updateBaseline, ...options }: CheckPlan,
  { signal, onCase }: { signal: AbortSignal; onCase(result: CaseResult): void },
): Promise<CheckReport> {
  const listed = new Baseline(known);
  const baseline = { excuses: (failure: KnownFailure) => listed.excuses(failure) || updateBaseline === true };
  const cases: CaseResult[] = [];
  for await (const result of check(manager, setup, { ...options, signal, baseline })) {
    cases.push(result);
    onCase(result);
  }

  const verdict = verdictOn(cases, signal.aborted);
  const refusals = verdict.obstacles
    .filter(barsPlugin)
    // Whoever names the specification's host is not asking about OpenClaw.
    .filter(({ rule, severity }) => !baseline.excuses({ rule, severity }) && setup.host !== "spec")
    .map(({ message }) => message);
  return {
    version: REPORT_VERSION,
    engine: setup.engine,
    host: cases[0]?.host,
    ok: !signal.aborted && refusals.length === 0 && cases.every(({ status }) => status !== "failed"),
    interrupted: signal.aborted,
    verdict,
    refusals,
    fixed: listed.unmet.filter((entry) => wasJudged(entry, cases, options.failOn)),
    logs: foldLines(cases.flatMap(({ logs }) => logs).filter(isAlarming)),
    lacking: [...new Set(cases.flatMap(({ lacking }) => lacking))],
    cases,
    findings: acrossCases(cases),
  };
}

/** Whether this run would have shown it. */
function wasJudged(entry: KnownFailure, cases: CaseResult[], severity: Severity = "error"): boolean {
  if (entry.case === undefined) return cases.length > 0;
  return (
    bySeverity(entry, { severity }) <= 0 && cases.some(({ id, status }) => id === entry.case && status !== "skipped")
  );
}

/** The baseline after a run: what failed in it, and what it did not look at. */
export function updatedBaseline({ known, failOn }: CheckPlan, { verdict, cases }: CheckReport): KnownFailure[] {
  return [
    ...verdict.obstacles.filter(barsPlugin).map(({ rule, severity }) => ({ rule, severity })),
    ...cases.flatMap(({ id, faults }) => faults.map(({ rule, severity }) => ({ case: id, rule, severity }))),
    ...known.filter((entry) => !wasJudged(entry, cases, failOn)),
  ];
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
