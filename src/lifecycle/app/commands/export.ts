import { existsSync, realpathSync } from "node:fs";
import { basename } from "node:path";
import { conversationOf } from "../../analysis/conversation/conversation.ts";
import { telemetryOf } from "../../analysis/telemetry/traces.ts";
import { isFileId } from "../../analysis/worker/open-files.ts";
import { partnersOf, type FileStatus } from "../../formats/index/status.ts";
import { openDestination } from "../../formats/otel/destination.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import { InputError } from "../../support/errors.ts";
import { fileOrRecording, readWhole, type FileOptions, type Surroundings } from "./read-whole.ts";

export interface OtlpOptions {
  /** A collector's address, or a file. */
  otlp: string;
  content?: boolean;
}

/** What `export --json` prints. */
export interface ExportReport {
  version: 1;
  conversationId: string;
  traces: number;
  spans: number;
  warnings: string[];
}

type Page = ReturnType<typeof telemetryOf>;

interface Exported {
  conversationId: string;
  status?: FileStatus;
  page(query: Parameters<typeof telemetryOf>[1]): Page | Promise<Page>;
}

const idOf = ({ conversationId, path }: FileStatus): string => conversationId ?? basename(path);

async function send(exported: Exported, { otlp, content }: OtlpOptions, signal?: AbortSignal): Promise<ExportReport> {
  const { conversationId, status } = exported;
  const read = status ? [status.path, ...partnersOf(status)] : [];
  if (existsSync(otlp) && read.some((path) => realpathSync(path) === realpathSync(otlp)))
    throw new InputError(`${otlp} is the file that is being exported. Give another name for the traces.`);

  await using destination = await openDestination(otlp);
  const report: ExportReport = { version: 1, conversationId, traces: 0, spans: 0, warnings: status?.warnings ?? [] };
  for (let from: number | undefined = 0; from !== undefined;) {
    signal?.throwIfAborted();
    const { traces, next }: Page = await exported.page({ conversationId, content, from });
    report.spans += await destination.send(traces);
    report.traces += traces.length;
    from = next;
  }
  return report;
}

/** `name` is a file or a stored session. */
export function exportTraces(
  name: string,
  options: FileOptions & OtlpOptions,
  around: Surroundings,
): Promise<ExportReport> {
  const path = fileOrRecording(name, around.home);
  return readWhole(path, options, around, ({ source, status }) => {
    const conversationId = path === name ? idOf(status) : basename(name);
    const page: Exported["page"] = (query) => telemetryOf(conversationOf(source), query);
    return send({ conversationId, status, page }, options, around.signal);
  });
}

/** Of a session or a file that the window has open. */
export function exportShownTraces(manager: SessionManager, id: string, options: OtlpOptions): Promise<ExportReport> {
  const status = isFileId(id) ? manager.files.get(id) : undefined;
  if (status?.progress !== undefined)
    throw new InputError("The file is still being read. Try again when that is done.");
  const page: Exported["page"] = (query) => manager.query(id, "telemetry", query);
  return send({ conversationId: status ? idOf(status) : id, status, page }, options);
}
