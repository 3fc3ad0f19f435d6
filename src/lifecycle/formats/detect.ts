import { open, rm } from "node:fs/promises";
import { DatabaseSync } from "node:sqlite";
import { InputError, messageOf } from "../support/errors.ts";
import { requireFile } from "../support/files.ts";
import { isRecord } from "../support/values.ts";
import {
  isRolloutDocument,
  isSessionDocument,
  linesOfDocument,
  parseDocument,
  readDocument,
  sessionInPage,
} from "./documents.ts";
import { firstRecords, type Fields } from "./index/line-file.ts";
import { MAX_FILE_BYTES, type Snapshots } from "./index/snapshots.ts";
import type { Format, StoredSession } from "./index/status.ts";
import { chooseSession, linesOfSession, sessionsIn, tablesIn } from "./openclaw/store.ts";

/** A file, made ready for its importer. */
export interface Detected {
  format: Format;
  /** The JSONL to read or, for a recording, the database: the file itself or a private copy. */
  readable: string;
  /** What to call a line of `readable` in a warning. */
  nameLine?: (line: number) => string;
  store?: { session: StoredSession; sessions: StoredSession[] };
}

const START_BYTES = 4096;
/** A damaged first line should not hide what the file is. */
const TELLING_LINES = 5;
const ZSTD = /^(?:\x28\xB5\x2F\xFD|[\x50-\x5F]\x2A\x4D\cX)/;
const OTHER_KINDS: [start: RegExp, description: string][] = [
  [/^(?:\xFF\xFE|\xFE\xFF)/, "it is saved as UTF-16; save it as UTF-8"],
  [/^\c_\x8B/, "it is compressed with gzip; unpack it first"],
  [/^PK\cC\cD/, "it is a zip archive; unpack it first"],
  [/^[^]{0,200}\bsteps["']?\s*:\s*\[/, "it looks like a scenario; run it with `turnscope run`"],
];
const KNOWN_KINDS = "an OpenClaw session, store or export, a Codex rollout or a Turnscope recording";

async function startOf(path: string): Promise<string> {
  await using file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(START_BYTES), 0, START_BYTES, 0);
  return buffer.toString("latin1", 0, bytesRead);
}

/** The path at which a file's content can be read. */
export async function unpack(path: string, snapshots: Snapshots): Promise<string> {
  return ZSTD.test(await startOf(path)) ? snapshots.decompress(path) : path;
}

export function requireRegularFile(path: string): void {
  if (!requireFile(path, MAX_FILE_BYTES).isFile())
    throw new InputError(`${path} is a pipe or a device; save it to a file first`);
}

/** Tells the formats apart by content alone. */
export async function detect(path: string, session: string | undefined, snapshots: Snapshots): Promise<Detected> {
  const readable = await unpack(path, snapshots);
  const start = await startOf(readable);
  if (start.startsWith("SQLite format 3\0"))
    return detectDatabase(await snapshots.copyDatabase(readable), session, snapshots);
  if (session !== undefined) throw new InputError("only OpenClaw's SQLite store has sessions to choose from");

  const text = start.replace(/^(?:\xEF\xBB\xBF)?\s*/, "");
  if (text === "" && start.length < START_BYTES) throw new InputError("it is empty");
  if (text.startsWith("<"))
    return fromDocument("openclaw-html", sessionInPage(await readDocument(readable)), snapshots);

  const records = firstRecords(readable, TELLING_LINES);
  const formats = records.map(({ record, position }) => formatOfLine(record, position));
  const format = formats.find(Boolean);
  // An export that was laid out with an entry on each line can have lines that look like a session's.
  if (format && !/^\{\s*"(?:header|leafId|entries|session)"/.test(text)) return { format, readable };

  const [, kind] = OTHER_KINDS.find(([pattern]) => pattern.test(start)) ?? [];
  if (kind) throw new InputError(kind);
  if (!text.startsWith("{")) throw new InputError(`it is not ${KNOWN_KINDS}`);
  return detectDocument(records.length > 1 ? records[0]?.record : undefined, readable, snapshots);
}

function formatOfLine(record: Fields, position: number): Format | undefined {
  const { type, id, payload, message, timestamp } = record;
  if (type === "session" || (type === "message" && isRecord(message))) return "openclaw-session";
  const isEnvelope = ["session_meta", "response_item", "turn_context"].includes(String(type)) && isRecord(payload);
  const isOldHeader =
    position === 0 && type === undefined && typeof id === "string" && timestamp && "instructions" in record;
  const isOldLine = record.record_type === "state" || (type === "message" && typeof record.role === "string");
  return isEnvelope || isOldHeader || isOldLine ? "codex-rollout" : undefined;
}

/** `firstLine` is given for a file that has several records, and so is JSONL of some other kind. */
async function detectDocument(
  firstLine: Fields | undefined,
  readable: string,
  snapshots: Snapshots,
): Promise<Detected> {
  let document = firstLine;
  try {
    document ??= parseDocument(await readDocument(readable));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new InputError(`it is neither JSON nor JSONL: ${messageOf(error)}`);
  }
  if (isSessionDocument(document)) return fromDocument("openclaw-branch", document, snapshots);
  if (isRolloutDocument(document)) return fromDocument("codex-rollout", document, snapshots);
  const fields = Object.keys(document).slice(0, TELLING_LINES).join(", ") || "none";
  throw new InputError(`it is JSON, but not ${KNOWN_KINDS} (its first fields: ${fields})`);
}

async function fromDocument(format: Format, document: Fields, snapshots: Snapshots): Promise<Detected> {
  if (format !== "codex-rollout" && !isSessionDocument(document))
    throw new InputError("its session data has no entries");
  const readable = await snapshots.write(linesOfDocument(document));
  return { format, readable, nameLine: (line) => `Entry ${line - 1}` };
}

async function detectDatabase(copy: string, wanted: string | undefined, snapshots: Snapshots): Promise<Detected> {
  let detected: Detected;
  {
    using db = new DatabaseSync(copy);
    const tables = tablesIn(db);
    if (tables.includes("spans") && tables.includes("content"))
      return { format: "turnscope-recording", readable: copy };
    if (!tables.includes("transcript_events")) {
      throw new InputError("it is an SQLite database, but neither OpenClaw's session store nor a Turnscope recording");
    }
    const sessions = sessionsIn(db);
    const session = chooseSession(sessions, wanted);
    const readable = await snapshots.write(linesOfSession(db, session.id));
    detected = { format: "openclaw-store", readable, nameLine: (line) => `Row ${line}`, store: { session, sessions } };
  }
  // The store also holds the user's sign-ins, so its copy is kept no longer than it is needed.
  await rm(copy);
  return detected;
}
