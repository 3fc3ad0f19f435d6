import { LRUCache } from "lru-cache";
import { queries, type QueryName } from "../analysis/queries.ts";
import { isSecretName, MASK, maskCredentials } from "../support/credentials.ts";
import { serveParent } from "../support/rpc.ts";
import type { Recording } from "./recording.ts";
import type { SpanEvent } from "./spans.ts";
import { StoredRecording } from "./stored.ts";

const OPEN_RECORDINGS = 8;

const recordings = new LRUCache<string, StoredRecording>({
  max: OPEN_RECORDINGS,
  memoMethod: (file) => new StoredRecording(file),
  dispose: (recording) => recording.close(),
});
const secrets = new Set<string>();

/** Everything that is recorded passes through here, which is what keeps credentials out. */
function parseMasked(json: string): unknown {
  return JSON.parse(json, (key, value: unknown) => {
    if (typeof value !== "string") return value;
    return isSecretName(key) ? MASK : maskCredentials(value, secrets);
  });
}

const api = {
  addSecret: (secret: string): void => void secrets.add(secret),
  resume: (file: string): ReturnType<StoredRecording["resume"]> => recordings.memo(file).resume(),
  append: (file: string, events: SpanEvent[]): void => recordings.memo(file).append(events, parseMasked),
  close: (file: string): void => void recordings.delete(file),
  query(file: string, name: QueryName, args: unknown): unknown {
    const query = queries[name] as (recording: Recording, args: unknown) => unknown;
    return query(recordings.memo(file), args);
  },
};
export type RecordingWorker = typeof api;

serveParent(api);
