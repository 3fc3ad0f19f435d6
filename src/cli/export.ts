import { exportTraces, type OtlpOptions } from "../lifecycle/app/commands/export.ts";
import type { FileOptions } from "../lifecycle/app/commands/read-whole.ts";
import { plural } from "../lifecycle/support/basics.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { catchInterruption, EXIT, print, printJson, type OutputFlags } from "./terminal.ts";

export type ExportFlags = FileOptions & OtlpOptions & OutputFlags;

export async function exportCommand(name: string, flags: ExportFlags): Promise<number> {
  const report = await exportTraces(name, flags, { home: defaultHome(), signal: catchInterruption() });
  const { conversationId, to, traces, spans, warnings } = report;
  const text = flags.content ? "with its text" : "without its text (--content adds that)";
  const done = `Exported ${conversationId} to ${to} as ${plural(traces, "trace")} of ${plural(spans, "span")} in all, ${text}.`;
  if (flags.json) printJson(report);
  else print([...warnings, done].join("\n"));
  return EXIT.ok;
}
