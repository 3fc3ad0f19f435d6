import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Usage } from "../../domain/engine/contract.ts";
import type { ModelApiId } from "../../domain/requests/apis.ts";
import type { ErrorData } from "../../support/errors.ts";

// What the recorder writes inside a gateway, and Turnscope reads. The recorder is built from this file too.

export const RECORDER_ID = "turnscope-recorder";
export const SPOOL_VERSION = 1;
/** Raised when a recorder records more than the one before. The first, 051bad0's, has none. */
export const RECORDER_EDITION = 2;
export const SPOOL_SUFFIX = ".spool";
/** A running recorder writes its status this often. */
export const HEARTBEAT_MS = 30_000;
/** Stands for the session of a call that named none. */
export const NO_SESSION = "gateway";

/** All that Turnscope ever puts into a state folder. */
export function placesIn(stateDir: string): Record<"plugin" | "spool" | "status" | "trace", string> {
  const at = (name: string): string => join(stateDir, "turnscope", name);
  // OpenClaw finds a plugin there by itself, under whatever path it sees the folder.
  const plugin = join(stateDir, "extensions", RECORDER_ID);
  return { plugin, spool: at("spool"), status: at("recorder.json"), trace: at("trace") };
}

/** How the names of a session's files begin. Their order by name is their order in time. */
export const spoolPrefixOf = (sessionId: string): string => `${sessionId.replace(/[^\w-]/g, "_").slice(0, 128)}.`;

/** In a payload, `messages` holds the `seq` of earlier lines: each a message, or a list of more of them. */
export type Payload = Record<string, unknown> & { messages?: number[] };

/** A line. Each also has its number in the file as `seq`, and ends in a `crc` of what comes before that. */
export type SpoolRecord =
  | { type: "turnscope-spool"; version: number; sessionId: string; sessionKey?: string }
  | { type: "message"; message: object }
  | { type: "list"; items: number[] }
  /** A `run` is the life of one engine, which OpenClaw makes for a turn or a compaction. A hook is one by itself. */
  | { type: "start"; run: string; call: number; kind: string; at: number; input: Payload }
  | { type: "end"; run: string; call: number; at: number; output?: unknown; error?: ErrorData }
  | { type: "lost"; at: number; count: number; reason: string };

/** What a call of the kind `request` was given. Its `messages` are the body's long fields, and then its history. */
export interface RequestInput {
  api?: ModelApiId;
  model?: string;
  /** `turn` if OpenClaw announced it as a session's call, and `llm` if an engine or anything else made it. */
  purpose: "turn" | "llm";
  /** The rest of the body, the names of its long fields, and the name of its history. */
  fields?: Record<string, unknown>;
  long?: string[];
  history?: string;
  /** The provider's counts, from its answer. */
  usage?: Usage;
  /** Why there is no body. */
  missing?: string;
}

const CRC_FIELD = ',"crc":';

/** `fields` is a record's JSON. */
export function sealedLine(seq: number, fields: string): string {
  const start = `{"seq":${seq},${fields.slice(1, -1)}`;
  return `${start}${CRC_FIELD}${crc32(start)}}\n`;
}

export const isIntact = (line: Buffer, crc: unknown): boolean =>
  crc32(line.subarray(0, Math.max(0, line.lastIndexOf(CRC_FIELD)))) === crc;

export interface RecorderStatus {
  version: number;
  /** `hooks` when the engines are out of its reach. */
  mode: "engines" | "hooks" | "stopped";
  /** Where each engine was loaded from, by id. */
  engines: Record<string, string>;
  /** The gateway's `CODEX_ROLLOUT_TRACE_ROOT`. */
  traceRoot?: string;
  /** Why the chosen engine gets no turns. */
  bypass?: string;
  edition?: number;
  /** When it last recorded a call. */
  recordedAt?: number;
  /** The last run went by without an engine that it had wrapped. */
  isMissingRuns?: boolean;
  /** Model calls that it could tie to no session, since the gateway started. */
  untied?: number;
  /** Records, since the gateway started. */
  lost: number;
  lastFault?: string;
}
