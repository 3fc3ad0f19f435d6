import { visible } from "../../support/visible.ts";
import type { CaseResult } from "./check.ts";

type TestCase = Pick<CaseResult, "id" | "status" | "reason" | "failures" | "sessionId"> &
  Partial<Pick<CaseResult, "durationMs" | "findings" | "faults" | "logs" | "host">>;

/** XML cannot hold most control characters, or half a surrogate pair, even as references. */
function escaped(text: string): string {
  return visible(text).replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function element(name: string, attributes: Record<string, string | number | undefined>, content = ""): string {
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined);
  return `<${name}${given.map(([key, value]) => ` ${key}="${escaped(String(value))}"`).join("")}>${content}</${name}>`;
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function testCase(
  suite: string,
  { id, status, reason, durationMs = 0, failures, findings = [], faults = [], logs = [], sessionId }: TestCase,
): string {
  const notes = findings.map(({ severity, rule, message, fix }) => `${severity} ${rule}: ${message} ${fix}`);
  const account = [
    ...failures,
    ...faults.flatMap(({ scenario }) => (scenario ? `See it again with: turnscope run ${scenario}` : [])),
    ...(sessionId ? [`Open it with: turnscope --session ${sessionId}`] : []),
  ].join("\n");
  const log = logs.map(({ level, message }) => `${level} ${message}`).join("\n");
  const children = [
    status === "failed" ? element("failure", { message: failures[0] }, escaped(account)) : "",
    status === "skipped" ? element("skipped", { message: reason }) : "",
    status === "known" ? element("skipped", { message: "It failed as the baseline says" }) : "",
    log && element("system-err", {}, escaped(log)),
    notes.length > 0 ? element("system-out", {}, escaped(notes.join("\n"))) : "",
  ];
  return element("testcase", { classname: suite, name: id, time: seconds(durationMs) }, children.join(""));
}

/** `refusals` say why OpenClaw would not run the engine, and fail a case of their own. */
export function junitXml(engine: string, results: CaseResult[], refusals: string[]): string {
  const refused: TestCase[] =
    refusals.length > 0 ? [{ id: "runs-in-openclaw", status: "failed", failures: refusals }] : [];
  const cases: TestCase[] = [...results, ...refused];
  const name = `turnscope check ${engine}`;
  const count = (wanted: CaseResult["status"]): number => cases.filter(({ status }) => status === wanted).length;
  const time = seconds(cases.reduce((total, { durationMs = 0 }) => total + durationMs, 0));
  const totals = { name, tests: cases.length, failures: count("failed"), errors: 0, time };
  const properties = element("properties", {}, element("property", { name: "host", value: cases[0]?.host }));
  const body = `\n  ${properties}\n${cases.map((each) => `  ${testCase(name, each)}\n`).join("")}`;
  const suite = element("testsuite", { ...totals, skipped: count("skipped") + count("known") }, body);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totals, `\n${suite}\n`)}\n`;
}
