import { statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { conversationOf } from "../../analysis/conversation/conversation.ts";
import { telemetryOf } from "../../analysis/telemetry/traces.ts";
import { isFileId } from "../../analysis/worker/open-files.ts";
import { exportableOf } from "../../formats/exported/open-recording.ts";
import type { FileStatus } from "../../formats/index/status.ts";
import { withDestination } from "../../formats/otel/destination.ts";
import { MIN_MASK_CHARS, type Remainder } from "../../recording/export-request.ts";
import { writeExport } from "../../recording/portable.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import { readSessionState } from "../../runtime/store/store.ts";
import { InputError } from "../../support/errors.ts";
import { Output } from "../../support/output.ts";
import { OUTPUTS } from "../outputs.ts";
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
  /** The collector's address, or the file's path. */
  to: string;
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

function send(exported: Exported, { otlp, content }: OtlpOptions, signal?: AbortSignal): Promise<ExportReport> {
  const { conversationId, status } = exported;
  return withDestination(otlp, "replace", async (destination) => {
    const sent = { traces: 0, spans: 0 };
    for (let from: number | undefined = 0; from !== undefined;) {
      signal?.throwIfAborted();
      const { traces, next }: Page = await exported.page({ conversationId, content, from });
      sent.spans += await destination.send(traces, signal);
      sent.traces += traces.length;
      from = next;
    }
    const warnings = [...(status?.warnings ?? []), ...destination.warnings];
    return { version: 1, conversationId, to: destination.name, ...sent, warnings };
  });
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
export function exportShownTraces(
  manager: SessionManager,
  id: string,
  options: OtlpOptions,
  signal: AbortSignal,
): Promise<ExportReport> {
  const status = isFileId(id) ? manager.files.get(id) : undefined;
  if (status?.progress !== undefined)
    throw new InputError("The file is still being read. Try again when that is done.");
  const page: Exported["page"] = (query) => manager.query(id, "telemetry", query);
  return send({ conversationId: status ? idOf(status) : id, status, page }, options, signal);
}

/** What `export --out FILE --json` prints. */
export interface RecordingReport {
  version: 1;
  file: string;
  title: string;
  bytes: number;
  /** The masks that still match some of the recording's own words. */
  remains: Remainder[];
  warnings: string[];
}

/** `name` is a file or a stored session. */
export async function exportRecording(
  name: string,
  { out, mask: masks = [], ...options }: FileOptions & { out: string; mask?: string[] },
  around: Surroundings,
): Promise<RecordingReport> {
  const unfit = masks.find((text) => text.trim().length < MIN_MASK_CHARS || /[\r\n]/.test(text));
  if (unfit !== undefined) throw new InputError(`--mask takes one line of at least ${MIN_MASK_CHARS} characters`);
  const [path, output] = [fileOrRecording(name, around.home), new Output(out, OUTPUTS.recording)];
  return readWhole(path, options, around, async (file) => {
    const { title, pins = [] } = path === name ? file.status : readSessionState(dirname(path));
    const remains = await output.replace(async (draft) =>
      writeExport(exportableOf(file), { title, pins, masks }, draft),
    );
    const { warnings } = file.status;
    return { version: 1, file: resolve(out), title, bytes: statSync(out).size, remains, warnings };
  });
}
