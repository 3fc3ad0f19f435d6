import { LRUCache } from "lru-cache";
import type { ConversationSource } from "../../domain/source.ts";
import type { SpanEvent } from "../../domain/spans.ts";
import { FollowedFile } from "../../formats/followed-file.ts";
import type { FileRequest, FileStatus, HistoryPoint } from "../../formats/index/status.ts";
import type { CopiedHistory } from "../../formats/opened.ts";
import { listUsualFolders } from "../../formats/usual-folders.ts";
import { isDamage, setAside, type Resumed } from "../../recording/damage.ts";
import type { ExportPreview, ExportRequest, PreviewRange, Remainder } from "../../recording/export-request.ts";
import { previewExport, writeExport } from "../../recording/portable.ts";
import { StoredRecording } from "../../recording/stored.ts";
import { InputError, messageOf, toErrorData } from "../../support/errors.ts";
import { serveParent } from "../../support/rpc.ts";
import { addSecret } from "../../support/secrets.ts";
import { vacuum } from "../../support/vacuum.ts";
import { conversationOf, type Conversation } from "../conversation/conversation.ts";
import { queries, type QueryArgs, type QueryName } from "../queries.ts";
import type { Match } from "../views/search.ts";
import type { FilePlace } from "./open-files.ts";

const OPEN_RECORDINGS = 8;

const recordings = new LRUCache<string, StoredRecording>({
  max: OPEN_RECORDINGS,
  memoMethod: (file) => new StoredRecording(file),
  dispose: (recording) => recording.close(),
});
const files = new Map<string, FollowedFile>();
let searching: AbortController | undefined;

/** SQLite's own message names neither the file nor a way out. */
function withRecording<T>(file: string, work: (recording: StoredRecording) => T): T {
  try {
    return work(recordings.memo(file));
  } catch (error) {
    if (!isDamage(error)) throw error;
    throw new InputError(
      `${file} is damaged: ${messageOf(error)}. Opening the session anew sets it aside, and goes on from the transcript`,
    );
  }
}

function resume(file: string): Resumed {
  try {
    return recordings.memo(file).resume();
  } catch (error) {
    if (!isDamage(error)) throw error;
    recordings.delete(file);
    const damaged = { cause: messageOf(error), kept: setAside(file) };
    return { ...recordings.memo(file).resume(), damaged };
  }
}

function append(file: string, events: SpanEvent[], secrets: readonly string[]): void {
  for (const secret of secrets) addSecret(secret);
  try {
    if (events.length > 0) withRecording(file, (recording) => recording.append(events));
  } catch (error) {
    const { code } = toErrorData(error);
    throw Object.assign(new Error(`Could not write to ${file}: ${messageOf(error)}`, { cause: error }), { code });
  }
}

function fileAt({ id, request, snapshotsDir }: FilePlace): FollowedFile {
  const file = files.get(id) ?? new FollowedFile(request, snapshotsDir);
  files.set(id, file);
  return file;
}

function run(source: ConversationSource, name: QueryName, args: unknown): unknown {
  return (queries[name] as (conversation: Conversation, args: unknown) => unknown)(conversationOf(source), args);
}

const api = {
  resume,
  append,
  close: (file: string): void => void recordings.delete(file),
  closeAll: (): void => recordings.clear(),
  query: (file: string, name: QueryName, args: unknown): unknown =>
    withRecording(file, (recording) => run(recording, name, args)),
  previewExport: (file: string, request: ExportRequest, range: PreviewRange): ExportPreview =>
    withRecording(file, (recording) => previewExport({ file, recording }, request, range)),
  writeExport: (file: string, request: ExportRequest, target: string): Remainder[] =>
    withRecording(file, (recording) => writeExport({ file, recording }, request, target)),

  /** Opens the file or reads on in it. Undefined when it has no news. */
  async advanceFile(place: FilePlace): Promise<FileStatus | undefined> {
    const file = fileAt(place);
    return (await file.advance()) ? file.current.status : undefined;
  },
  async queryFile(place: FilePlace, name: QueryName, args: unknown): Promise<unknown> {
    const file = fileAt(place);
    return run((file.isOpen ? file.current : await file.readAll()).source, name, args);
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
