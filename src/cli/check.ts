import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { checkEngine, planCheck, type CheckOptions, type CheckReport } from "../lifecycle/app/commands/check.ts";
import { BLAMES } from "../lifecycle/domain/views/blame.ts";
import { formatDuration, plural } from "../lifecycle/support/basics.ts";
import { InputError, messageOf } from "../lifecycle/support/errors.ts";
import { failsCheck, type CaseResult } from "../lifecycle/workflows/check/check.ts";
import { junitXml } from "../lifecycle/workflows/check/junit.ts";
import { EXIT, print, printJson, progress, type OutputFlags } from "./terminal.ts";
import { withManager } from "./with-manager.ts";

export interface CheckFlags extends CheckOptions, OutputFlags {
  junit?: string;
}

export async function checkCommand(engine: string, flags: CheckFlags): Promise<number> {
  const plan = await planCheck(engine, flags);
  const say = flags.json ? progress : print;

  return withManager(async (manager, signal) => {
    const report = await checkEngine(manager, plan, { signal, onCase: (result) => say(describeCase(result)) });
    if (flags.junit !== undefined) await save(flags.junit, junitXml(engine, report.cases));
    if (flags.json) printJson(report);
    else print(describeReport(report));
    return report.ok ? EXIT.ok : EXIT.failed;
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

function describeCase({ id, title, status, reason, durationMs, failures, sessionId }: CaseResult): string {
  const mark = { passed: "pass", failed: "FAIL", skipped: "skip" }[status];
  const notes = [...failures, ...(sessionId ? [`Open it with: turnscope --session ${sessionId}`] : [])];
  const line = `${mark}  ${id.padEnd(21)} ${title}${reason ? `: ${reason}` : ""} (${formatDuration(durationMs)})`;
  return [line, ...notes.map((note) => `      ${note}`)].join("\n");
}

function describeReport({ cases, findings, interrupted, host }: CheckReport): string {
  const described = findings.map((finding) => {
    const { severity, rule, blame, message, fix, causedBy, cases: where } = finding;
    const scope = where.length === cases.length && cases.length > 1 ? "every case" : where.join(", ");
    const effect = severity === "error" && !failsCheck(finding) ? ", so it does not fail the check" : "";
    const lines = [
      `${severity} ${rule} (${BLAMES[blame]}${effect}) in ${scope}${causedBy ? `, because of ${causedBy}` : ""}`,
      `  ${message}`,
      `  Fix: ${fix}`,
    ];
    return lines.map((line) => `\n${causedBy ? "  " : ""}${line}`).join("");
  });
  const tally = [...Map.groupBy(cases, ({ status }) => status)].map(([status, group]) => `${group.length} ${status}`);
  const summary = `${interrupted ? "Interrupted after " : ""}${plural(cases.length, "case")}: ${tally.join(", ")}.${host ? ` Host: ${host}.` : ""}`;
  return [...described, "", summary].join("\n");
}
