import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { ReportedFinding } from "../lifecycle/analysis/findings/reported.ts";
import { DEFAULT_SETUP } from "../lifecycle/domain/settings/setup.ts";
import { BLAMES, bySeverity } from "../lifecycle/domain/views/blame.ts";
import { formatDuration, plural } from "../lifecycle/support/basics.ts";
import { InputError, messageOf } from "../lifecycle/support/errors.ts";
import { check, failsCheck, type CaseResult } from "../lifecycle/workflows/check/check.ts";
import { junitXml } from "../lifecycle/workflows/check/junit.ts";
import { withHost } from "./host.ts";
import { setupFromFlags, type SetupFlags } from "./setup-flags.ts";
import { EXIT, print, printJson, progress } from "./terminal.ts";

const REPORT_VERSION = 1;

export interface CheckFlags extends SetupFlags {
  case?: string[];
  junit?: string;
  keep?: boolean;
}

/** What `check --json` prints. Programs depend on it: add fields, never change or remove them. */
interface CheckReport {
  version: number;
  engine: string;
  ok: boolean;
  interrupted: boolean;
  cases: CaseResult[];
  /** One for each kind, the worst first, with the cases that had it. */
  findings: (ReportedFinding & { cases: string[] })[];
}

export async function checkCommand(engine: string, flags: CheckFlags): Promise<number> {
  if (engine.trim() === "") throw new InputError("Name the engine to check");
  const setup = { ...DEFAULT_SETUP, ...(await setupFromFlags({ ...flags, engine })) };
  const only = flags.case?.map((id) => id.trim().toLowerCase());
  const say = flags.json ? progress : print;

  return withHost(async (host, signal) => {
    const cases: CaseResult[] = [];
    for await (const result of check(host, setup, { signal, only, keep: flags.keep })) {
      cases.push(result);
      say(describeCase(result));
    }
    const ok = !signal.aborted && cases.every(({ status }) => status !== "failed");
    const findings = acrossCases(cases);
    const report = { version: REPORT_VERSION, engine: setup.engine, ok, interrupted: signal.aborted, cases, findings };
    if (flags.junit !== undefined) await save(flags.junit, junitXml(engine, cases));
    if (flags.json) printJson(report);
    else print(describeReport(report));
    return ok ? EXIT.ok : EXIT.failed;
  });
}

async function save(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (error) {
    throw new InputError(`${file} could not be written: ${messageOf(error)}`);
  }
}

function acrossCases(cases: CaseResult[]): CheckReport["findings"] {
  const kinds = new Map<string, CheckReport["findings"][number]>();
  for (const { id, findings } of cases) {
    for (const finding of findings) {
      const key = [finding.rule, finding.severity, finding.blame, finding.fix].join();
      const known = kinds.get(key) ?? { ...finding, cases: [] };
      kinds.set(key, { ...known, cases: [...new Set([...known.cases, id])] });
    }
  }
  return [...kinds.values()].toSorted(bySeverity);
}

function describeCase({ id, title, status, reason, durationMs, failures, sessionId }: CaseResult): string {
  const mark = { passed: "pass", failed: "FAIL", skipped: "skip" }[status];
  const notes = [...failures, ...(sessionId ? [`Open it with: turnscope --session ${sessionId}`] : [])];
  const line = `${mark}  ${id.padEnd(21)} ${title}${reason ? `: ${reason}` : ""} (${formatDuration(durationMs)})`;
  return [line, ...notes.map((note) => `      ${note}`)].join("\n");
}

function describeReport({ cases, findings, interrupted }: CheckReport): string {
  const described = findings.map((finding) => {
    const { severity, rule, blame, message, fix, cases: where } = finding;
    const scope = where.length === cases.length && cases.length > 1 ? "every case" : where.join(", ");
    const effect = severity === "error" && !failsCheck(finding) ? ", so it does not fail the check" : "";
    return `\n${severity} ${rule} (${BLAMES[blame]}${effect}) in ${scope}\n  ${message}\n  Fix: ${fix}`;
  });
  const tally = [...Map.groupBy(cases, ({ status }) => status)].map(([status, group]) => `${group.length} ${status}`);
  const summary = `${interrupted ? "Interrupted after " : ""}${plural(cases.length, "case")}: ${tally.join(", ")}.`;
  return [...described, "", summary].join("\n");
}
