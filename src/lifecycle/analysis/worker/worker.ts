import { LRUCache } from "lru-cache";
import type { ConversationSource } from "../../domain/source.ts";
import type { SpanEvent } from "../../domain/spans.ts";
import { FollowedFile } from "../../formats/followed-file.ts";
import type { FileRequest, FileStatus, HistoryPoint } from "../../formats/index/status.ts";
import type { CopiedHistory } from "../../formats/opened.ts";
import { listUsualFolders } from "../../formats/usual-folders.ts";
import type { ExportPreview, ExportRequest, PreviewRange, Remainder } from "../../recording/export-request.ts";
import { previewExport, writeExport } from "../../recording/portable.ts";
import { StoredRecording } from "../../recording/stored.ts";
import { messageOf } from "../../support/errors.ts";
import { serveParent } from "../../support/rpc.ts";
import { addSecret } from "../../support/secrets.ts";
import { vacuum } from "../../support/vacuum.ts";
import { isRecord } from "../../support/values.ts";
import { conversationOf, type Conversation } from "../conversation/conversation.ts";
import { queries, type QueryArgs, type QueryName } from "../queries.ts";
import type { Match } from "../views/search.ts";

const OPEN_RECORDINGS = 8;

const recordings = new LRUCache<string, StoredRecording>({
  max: OPEN_RECORDINGS,
  memoMethod: (file) => new StoredRecording(file),
  dispose: (recording) => recording.close(),
});
const files = new Map<string, FollowedFile>();
/** The events that a full disk has kept out of each recording so far. */
const backlogs = new Map<string, SpanEvent[]>();
let searching: AbortController | undefined;

function append(file: string, events: SpanEvent[], secrets: readonly string[]): void {
  for (const secret of secrets) addSecret(secret);
  const all = [...(backlogs.get(file) ?? []), ...events];
  try {
    if (all.length > 0) recordings.memo(file).append(all);
    backlogs.delete(file);
  } catch (error) {
    // Any other fault lies in the events, and would come back with them.
    if (isRecord(error) && error.code === "ERR_SQLITE_ERROR") backlogs.set(file, all);
    throw new Error(`Could not write to ${file}: ${messageOf(error)}`, { cause: error });
  }
}

function fileOf(id: string): FollowedFile {
  const file = files.get(id);
  if (!file) throw new Error("The file was closed");
  return file;
}

function run(source: ConversationSource, name: QueryName, args: unknown): unknown {
  return (queries[name] as (conversation: Conversation, args: unknown) => unknown)(conversationOf(source), args);
}

const exportSource = (file: string): Parameters<typeof writeExport>[0] => ({
  file,
  recording: recordings.memo(file),
});

const api = {
  resume: (file: string): ReturnType<StoredRecording["resume"]> => recordings.memo(file).resume(),
  append,
  close(file: string): void {
    recordings.delete(file);
    backlogs.delete(file);
  },
  closeAll: (): void => recordings.clear(),
  query: (file: string, name: QueryName, args: unknown): unknown => run(recordings.memo(file), name, args),
  previewExport: (file: string, request: ExportRequest, range: PreviewRange): ExportPreview =>
    previewExport(exportSource(file), request, range),
  writeExport: (file: string, request: ExportRequest, target: string): Remainder[] =>
    writeExport(exportSource(file), request, target),

  addFile: (id: string, request: FileRequest, snapshotsDir: string): void =>
    void files.set(id, new FollowedFile(request, snapshotsDir)),
  /** Undefined when the file has no news. */
  async advanceFile(id: string): Promise<FileStatus | undefined> {
    const file = fileOf(id);
    return (await file.advance()) ? file.current.status : undefined;
  },
  queryFile: (id: string, name: QueryName, args: unknown): unknown => run(fileOf(id).current.source, name, args),
  async closeFile(id: string): Promise<void> {
    const file = files.get(id);
    files.delete(id);
    await file?.[Symbol.asyncDispose]();
  },
  async history({ before, ...request }: HistoryPoint, snapshotsDir: string): Promise<CopiedHistory> {
    await using followed = new FollowedFile(request, snapshotsDir);
    return (await followed.readAll()).history(before);
  },
  vacuum,
  /** Reads a file that is not open, for this one question. The next such search ends it. */
  async searchFile(request: FileRequest, snapshotsDir: string, args: QueryArgs<"search">): Promise<Match[]> {
    searching?.abort();
    searching = new AbortController();
    await using followed = new FollowedFile(request, snapshotsDir, searching.signal);
    return queries.search(conversationOf((await followed.readAll()).source), args);
  },
  usualFolders: listUsualFolders,
};
export type RecordingWorker = typeof api;

serveParent(api);
