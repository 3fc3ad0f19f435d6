import type { CheckOptions, CheckReport } from "../lifecycle/app/commands/check.ts";
import { BLAMES } from "../lifecycle/domain/views/blame.ts";
import { formatCount, formatDuration, formatShare, plural } from "../lifecycle/support/basics.ts";
import type { CaseFault, CaseResult } from "../lifecycle/workflows/check/check.ts";
import { ADMISSION_RULES } from "../lifecycle/workflows/check/trial.ts";
import { tableOf } from "./layout.ts";
import { oneLine } from "./terminal.ts";

const MAX_LOG_LINES = 12;
const MARKS = { passed: "pass", failed: "FAIL", skipped: "skip", known: "known" };

const indented = (lines: string[], by = 2): string[] => lines.map((line) => line.replace(/^/gm, " ".repeat(by)));
const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? ["", title, ...indented(lines)] : []);

function scopeOf(ids: string[], { cases }: CheckReport): string {
  const played = cases.filter(({ status }) => status !== "skipped");
  return played.length > 1 && played.every(({ id }) => ids.includes(id)) ? "every case" : ids.join(", ");
}

function correctness({ verdict, cases, interrupted }: CheckReport): string {
  const played = cases.filter(({ status }) => status !== "skipped");
  const faulty = played.filter(({ faults }) => faults.length > 0);
  const rules = [...new Set(faulty.flatMap(({ faults }) => faults.map(({ rule }) => rule)))].join(", ");
  const known = faulty.every(({ status }) => status === "known") ? ", all in the baseline" : "";
  if (verdict.correct === false) return `no, in ${faulty.length} of ${plural(played.length, "case")}: ${rules}${known}`;
  if (verdict.correct === null) return `unknown: ${interrupted ? "interrupted" : "see the skipped cases"}`;
  return `yes, in ${plural(played.length, "case")}${verdict.runsInOpenClaw ? "" : ", where a host does run it"}`;
}

function cost({ verdict }: CheckReport): string[] {
  const { turns, addedTokens, engineMs, modelCalls, modelTokens, ownRequests, inputTokens, cachedTokens } =
    verdict.cost;
  if (turns === 0) return ["unknown"];
  const own = ownRequests > 0 ? `, and ${plural(ownRequests, "request")} to its own server` : "";
  return [
    `${formatDuration(engineMs / turns)} a turn, and up to ${plural(addedTokens, "token")} of instructions and tools`,
    `${plural(modelCalls, "model call")}${modelCalls > 0 ? ` (${formatCount(modelTokens)} tokens)` : ""} in ${plural(turns, "turn")}${own}`,
    `${formatCount(inputTokens)} input tokens in those turns, ${formatShare(cachedTokens / (inputTokens || 1))} of them cached`,
  ];
}

function answers(report: CheckReport): string[] {
  const { runsInOpenClaw, obstacles } = report.verdict;
  const runs = runsInOpenClaw ? (obstacles.length > 0 ? "yes, but not all of it" : "yes") : "no";
  const whether =
    report.cases.length > 0
      ? [runs, ...obstacles.flatMap(({ message, fix }) => [message, `Fix: ${fix}`])]
      : ["unknown"];
  return tableOf([
    ["Runs in OpenClaw", whether.join("\n")],
    ["Correct", correctness(report)],
    ["Cost", cost(report).join("\n")],
  ]);
}

/** A fault that shows in several cases is told once. */
function failures(report: CheckReport): string[] {
  const all = report.cases.flatMap((where) => where.faults.map((fault) => ({ fault, where })));
  const alike = Map.groupBy(
    all.filter(({ fault }) => !fault.known),
    ({ fault }) => fault.scenario,
  );
  return [...alike.values()].flatMap((repeats) => {
    const { fault, where } = repeats[0] as { fault: CaseFault; where: CaseResult };
    const { rule, severity, message, scenario, steps = 0, historyMessages = 0 } = fault;
    const fix = where.findings.find((finding) => finding.message === message)?.fix;
    const history = historyMessages > 0 ? `a history of ${plural(historyMessages, "message")}` : "no history";
    return [
      `${severity} ${rule} in ${scopeOf(
        repeats.map((each) => each.where.id),
        report,
      )}`,
      ...indented([
        message,
        ...(fix ? [`Fix: ${fix}`] : []),
        `It takes ${plural(steps, "step")} on ${history}: turnscope run ${scenario}`,
        `Open it with: turnscope --session ${where.sessionId}`,
      ]),
    ];
  });
}

/** Those that fail nothing. What is only `info` waits for `--verbose`. */
function otherFindings(report: CheckReport, verbose?: boolean): string[] {
  const failing = new Set(
    report.cases.flatMap(({ faults }) => faults.flatMap(({ message, known }) => (known ? [] : message))),
  );
  return report.findings
    .filter(({ rule, message }) => !ADMISSION_RULES.includes(rule) && !failing.has(message))
    .filter(({ severity }) => verbose || severity !== "info")
    .flatMap(({ severity, rule, blame, message, fix, causedBy, cases }) => [
      `${severity} ${rule} (${BLAMES[blame]}) in ${scopeOf(cases, report)}${causedBy ? `, because of ${causedBy}` : ""}`,
      ...indented([message, `Fix: ${fix}`]),
    ]);
}

function warnings({ logs }: CheckReport): string[] {
  const lines = logs.map(
    ({ level, message, count }) => `${level}${count > 1 ? ` ×${count}` : ""}: ${oneLine(message)}`,
  );
  const more = lines.length - MAX_LOG_LINES;
  return more > 0 ? [...lines.slice(0, MAX_LOG_LINES), `and ${formatCount(more)} more, which --verbose shows`] : lines;
}

function describeCase(
  { id, title, status, reason, durationMs, logs, sessionId }: CaseResult,
  verbose?: boolean,
): string[] {
  const notes = [
    ...(sessionId && status !== "failed" ? [`Open it with: turnscope --session ${sessionId}`] : []),
    ...(verbose ? logs.map(({ level, plugin, message }) => `${level} ${plugin}: ${message}`) : []),
  ];
  const line = `${MARKS[status].padEnd(6)}${id.padEnd(21)} ${title}${reason ? `: ${reason}` : ""} (${formatDuration(durationMs)})`;
  return [line, ...indented(notes, 6)];
}

/** The answers come first, and the verdict again last, where a terminal leaves the reader. */
export function describeCheck(report: CheckReport, { verbose }: CheckOptions): string {
  const { cases, interrupted, host, fixed, lacking, ok, verdict } = report;
  const tally = [...Map.groupBy(cases, ({ status }) => status)].map(([status, group]) => `${group.length} ${status}`);
  return [
    ...answers(report),
    ...section("Failures", failures(report)),
    ...section("Findings that fail nothing", otherFindings(report, verbose)),
    ...section("The plugin's warnings and errors", warnings(report)),
    ...section(
      "It asked for these, which OpenClaw has and Turnscope lacks",
      lacking.length > 0 ? [lacking.join(", ")] : [],
    ),
    ...section(
      "In the baseline, and no longer failing",
      fixed.map((entry) => `${entry.rule}${entry.case ? ` in ${entry.case}` : ""}`),
    ),
    ...section(
      verdict.runsInOpenClaw ? "Cases" : "Cases, on a host that does run it",
      cases.flatMap((each) => describeCase(each, verbose)),
    ),
    "",
    `${interrupted ? "Interrupted after " : ""}${plural(cases.length, "case")}: ${tally.join(", ")}.${host ? ` Host: ${host}.` : ""}` +
      (verdict.runsInOpenClaw ? "" : " OpenClaw would not run this engine.") +
      (ok ? "" : " The check failed."),
  ].join("\n");
}
