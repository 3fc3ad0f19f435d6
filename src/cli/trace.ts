import type { FileOptions } from "../lifecycle/app/commands/read-whole.ts";
import { trace, type PlainTrace } from "../lifecycle/app/commands/trace.ts";
import { head } from "../lifecycle/support/basics.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { caveatOf, summaryHeading, TRACE_STATES, turnsOf } from "../report/trace.ts";
import { catchInterruption, EXIT, oneLine, print, printJson, type OutputFlags } from "./terminal.ts";

export type TraceFlags = FileOptions & OutputFlags;

const SUMMARY_CHARS = 1200;

export async function traceCommand(text: string, file: string, flags: TraceFlags): Promise<number> {
  const report = await trace(text, file, flags, { home: defaultHome(), signal: catchInterruption() });
  if (flags.json) printJson(report);
  else {
    const { earlier, warnings } = report;
    const before = earlier ? [`In the earlier session ${earlier.session}:`, describe(earlier)] : [];
    print([describe(report), ...before, ...warnings].join("\n\n"));
  }
  return EXIT.ok;
}

function quoted(summary: string): string[] {
  const cut = summary.length > SUMMARY_CHARS ? "… (--json has all of it)" : "";
  return `${head(summary.trim(), SUMMARY_CHARS)}${cut}`.split("\n").map((line) => `    ${line}`.trimEnd());
}

function describe(report: PlainTrace): string {
  const { text, first, events } = report;
  const heading = [`“${oneLine(text)}”`, ...(first ? [`  ${first.role}: ${oneLine(first.preview)}`] : [])];
  const lines = events.flatMap((event) => [
    `${turnsOf(event)}: ${TRACE_STATES[event.state]}. ${event.cause}.`,
    ...(event.summary ? [`  ${summaryHeading(event)}:`, ...quoted(event.summary)] : []),
  ]);
  return [heading, lines, [caveatOf(report) ?? []].flat()]
    .filter(({ length }) => length > 0)
    .map((section) => section.join("\n"))
    .join("\n\n");
}
