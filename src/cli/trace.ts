import type { FileOptions } from "../lifecycle/app/commands/read-whole.ts";
import { trace, type PlainTrace } from "../lifecycle/app/commands/trace.ts";
import { finderOf } from "../lifecycle/domain/views/presence.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { answerOf, caveatOf, summaryHeading, TRACE_STATES, turnsOf } from "../report/trace.ts";
import { indented, reportOf } from "./layout.ts";
import { catchInterruption, EXIT, oneLine, print, printJson, type OutputFlags } from "./terminal.ts";

export type TraceFlags = FileOptions & OutputFlags & { verbose?: boolean };

export async function traceCommand(text: string, file: string, flags: TraceFlags): Promise<number> {
  const report = await trace(text, file, flags, { home: defaultHome(), signal: catchInterruption() });
  if (flags.json) printJson(report);
  else {
    const { earlier, warnings } = report;
    const before = earlier ? [[`In the earlier session ${earlier.session}:`], ...describe(earlier, flags)] : [];
    print(reportOf([...describe(report, flags), ...before, warnings]));
  }
  return EXIT.ok;
}

/** The lines of a summary that have the text or, where none does, how it begins. */
function excerptOf(summary: string, text: string): string {
  return oneLine(summary.split("\n").filter(finderOf(text)).join(" ") || summary);
}

function describe(report: PlainTrace, { verbose }: TraceFlags): (string | undefined)[][] {
  const { text, first, events } = report;
  const course = events.flatMap((event) => [
    `${turnsOf(event)}: ${TRACE_STATES[event.state]}. ${event.cause}.`,
    event.summary &&
      indented(
        `${summaryHeading(event)}:${verbose ? `\n${indented(event.summary.trim())}` : ` ${excerptOf(event.summary, text)}`}`,
      ),
  ]);
  const [answer, caveat] = [answerOf(report), caveatOf(report)];
  return [
    [`“${oneLine(text)}”${answer ? ` ${answer}` : ""}`, first && `  ${first.role}: ${oneLine(first.preview)}`],
    course,
    [caveat],
  ];
}
