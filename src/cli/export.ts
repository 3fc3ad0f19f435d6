import { exportRecording, exportTraces, type OtlpOptions } from "../lifecycle/app/commands/export.ts";
import type { FileOptions, Surroundings } from "../lifecycle/app/commands/read-whole.ts";
import { describeRemainder } from "../lifecycle/recording/export-request.ts";
import { plural } from "../lifecycle/support/basics.ts";
import { formatBytes } from "../lifecycle/support/bytes.ts";
import { InputError } from "../lifecycle/support/errors.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { catchInterruption, EXIT, print, printJson, type OutputFlags } from "./terminal.ts";

export type ExportFlags = FileOptions & Partial<OtlpOptions> & OutputFlags & { out?: string; mask?: string[] };

async function asTraces(
  name: string,
  flags: ExportFlags & OtlpOptions,
  around: Surroundings,
): Promise<[object, string[]]> {
  const report = await exportTraces(name, flags, around);
  const { conversationId, to, traces, spans, warnings } = report;
  const text = flags.content ? "with its text" : "without its text (--content adds that)";
  const done = `Exported ${conversationId} to ${to} as ${plural(traces, "trace")} of ${plural(spans, "span")} in all, ${text}.`;
  return [report, [...warnings, done]];
}

async function asRecording(
  name: string,
  flags: ExportFlags & { out: string },
  around: Surroundings,
): Promise<[object, string[]]> {
  const report = await exportRecording(name, flags, around);
  const { file, title, bytes, remains, warnings } = report;
  const done = `Exported ${title} to ${file}, ${formatBytes(bytes)}. It holds the conversation's text, with credentials masked.`;
  return [report, [done, ...remains.map(describeRemainder), ...warnings]];
}

export async function exportCommand(name: string, flags: ExportFlags): Promise<number> {
  const [{ out, otlp }, around] = [flags, { home: defaultHome(), signal: catchInterruption() }];
  const exporting =
    (out && asRecording(name, { ...flags, out }, around)) || (otlp && asTraces(name, { ...flags, otlp }, around));
  if (!exporting) throw new InputError("Give --out for a recording, or --otlp for traces");
  const [report, lines] = await exporting;
  if (flags.json) printJson(report);
  else print(lines.join("\n"));
  return EXIT.ok;
}
