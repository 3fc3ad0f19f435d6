import { exportableOf } from "../../formats/exported/open-recording.ts";
import { FollowedFile } from "../../formats/followed-file.ts";
import type { FileStatus, HistoryPoint } from "../../formats/index/status.ts";
import type { CopiedHistory } from "../../formats/opened.ts";
import type { ExportPreview, ExportRequest, PreviewRange, Remainder } from "../../recording/export-request.ts";
import { previewExport, writeExport } from "../../recording/portable.ts";
import type { QueryName } from "../queries.ts";
import { traceAcrossResets } from "./key-trace.ts";
import type { FilePlace } from "./open-files.ts";
import { runQuery } from "./run-query.ts";

const files = new Map<string, FollowedFile>();

function fileAt({ id, request, snapshotsDir }: FilePlace): FollowedFile {
  const file = files.get(id) ?? new FollowedFile(request, snapshotsDir);
  files.set(id, file);
  return file;
}

/** What the worker does with other programs' files. */
export const fileCalls = {
  /** Opens the file or reads on in it. Undefined when it has no news. */
  async advanceFile(place: FilePlace): Promise<FileStatus | undefined> {
    const file = fileAt(place);
    return (await file.advance()) ? file.current.status : undefined;
  },
  previewFileExport: async (place: FilePlace, request: ExportRequest, range: PreviewRange): Promise<ExportPreview> =>
    previewExport(exportableOf(await fileAt(place).readAll()), request, range),
  writeFileExport: async (place: FilePlace, request: ExportRequest, target: string): Promise<Remainder[]> =>
    writeExport(exportableOf(await fileAt(place).readAll()), request, target),
  async queryFile(place: FilePlace, name: QueryName, args: unknown): Promise<unknown> {
    const file = fileAt(place);
    const open = file.isOpen ? file.current : await file.readAll();
    return name === "trace"
      ? traceAcrossResets(open, (args as { text: string }).text, place.snapshotsDir)
      : runQuery(open.source, name, args);
  },
  async closeFile(id: string): Promise<void> {
    const file = files.get(id);
    files.delete(id);
    await file?.[Symbol.asyncDispose]();
  },
  async history({ before, ...request }: HistoryPoint, snapshotsDir: string): Promise<CopiedHistory> {
    await using followed = new FollowedFile(request, snapshotsDir);
    return (await followed.readAll()).history(before);
  },
};
