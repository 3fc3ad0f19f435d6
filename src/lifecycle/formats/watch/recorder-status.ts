import { existsSync, readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { parseRecord } from "../../support/values.ts";
import { asSeenHere } from "../openclaw/state-paths.ts";
import { HEARTBEAT_MS, placesIn, type RecorderStatus } from "../spool/records.ts";

const MISSED_BEATS = 3;

const statusShape = z.object({
  version: z.int(),
  mode: z.enum(["engines", "hooks", "stopped"]),
  engines: z.record(z.string(), z.string()),
  traceRoot: z.string().optional(),
  bypass: z.string().optional(),
  edition: z.int().optional(),
  recordedAt: z.number().optional(),
  isMissingRuns: z.boolean().optional(),
  untied: z.number().optional(),
  lost: z.number(),
  lastFault: z.string().optional(),
});

/** What the recorder last said of itself. One that has fallen silent went down with its gateway. */
export function recorderStatusIn(stateDir: string): RecorderStatus | undefined {
  const { status: path } = placesIn(stateDir);
  const stats = statSync(path, { throwIfNoEntry: false });
  const status = stats && statusShape.safeParse(parseRecord(readFileSync(path, "utf8"))).data;
  return status && Date.now() - stats.mtimeMs > MISSED_BEATS * HEARTBEAT_MS ? { ...status, mode: "stopped" } : status;
}

/** Where the gateway's Codex writes its traces. */
export function traceRootOf(stateDir: string): string {
  const named = recorderStatusIn(stateDir)?.traceRoot;
  const root = named && asSeenHere(named, stateDir);
  return root && existsSync(root) ? root : placesIn(stateDir).trace;
}
