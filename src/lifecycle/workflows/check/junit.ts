import { visible } from "../../support/visible.ts";
import type { CaseResult } from "./check.ts";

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
  { id, status, reason, durationMs, failures, findings, sessionId }: CaseResult,
): string {
  const notes = findings.map(({ severity, rule, message, fix }) => `${severity} ${rule}: ${message} ${fix}`);
  const account = [...failures, `Open it with: turnscope --session ${sessionId}`].join("\n");
  const children = [
    status === "failed" ? element("failure", { message: failures[0] }, escaped(account)) : "",
    status === "skipped" ? element("skipped", { message: reason }) : "",
    notes.length > 0 ? element("system-out", {}, escaped(notes.join("\n"))) : "",
  ];
  return element("testcase", { classname: suite, name: id, time: seconds(durationMs) }, children.join(""));
}

export function junitXml(engine: string, cases: CaseResult[]): string {
  const name = `turnscope check ${engine}`;
  const count = (wanted: CaseResult["status"]): number => cases.filter(({ status }) => status === wanted).length;
  const time = seconds(cases.reduce((total, { durationMs }) => total + durationMs, 0));
  const totals = { name, tests: cases.length, failures: count("failed"), errors: 0, time };
  const properties = element("properties", {}, element("property", { name: "host", value: cases[0]?.host }));
  const body = `\n  ${properties}\n${cases.map((each) => `  ${testCase(name, each)}\n`).join("")}`;
  const suite = element("testsuite", { ...totals, skipped: count("skipped") }, body);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totals, `\n${suite}\n`)}\n`;
}
