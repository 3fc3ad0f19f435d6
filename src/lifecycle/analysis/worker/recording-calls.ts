import { LRUCache } from "lru-cache";
import type { SpanEvent } from "../../domain/spans.ts";
import { isDamage, setAside, type Resumed } from "../../recording/damage.ts";
import type { ExportPreview, ExportRequest, PreviewRange, Remainder } from "../../recording/export-request.ts";
import { previewExport, writeExport } from "../../recording/portable.ts";
import { StoredRecording } from "../../recording/stored.ts";
import { InputError, messageOf, toErrorData } from "../../support/errors.ts";
import { addSecret } from "../../support/secrets.ts";
import type { QueryName } from "../queries.ts";
import { runQuery } from "./run-query.ts";

const OPEN_RECORDINGS = 8;

const recordings = new LRUCache<string, StoredRecording>({
  max: OPEN_RECORDINGS,
  memoMethod: (file) => new StoredRecording(file),
  dispose: (recording) => recording.close(),
});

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

/** What the worker does with our own recordings. */
export const recordingCalls = {
  resume,
  append,
  close: (file: string): void => void recordings.delete(file),
  closeAll: (): void => recordings.clear(),
  query: (file: string, name: QueryName, args: unknown): unknown =>
    withRecording(file, (recording) => runQuery(recording, name, args)),
  previewExport: (file: string, request: ExportRequest, range: PreviewRange): ExportPreview =>
    withRecording(file, (recording) => previewExport(recording.exportable, request, range)),
  writeExport: (file: string, request: ExportRequest, target: string): Remainder[] =>
    withRecording(file, (recording) => writeExport(recording.exportable, request, target)),
};
