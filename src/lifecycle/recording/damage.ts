import { existsSync, renameSync } from "node:fs";
import { isRecord } from "../support/values.ts";

/** SQLITE_CORRUPT and SQLITE_NOTADB. An extended code has one of them in its low byte. */
const DAMAGE_CODES = new Set([11, 26]);

/** Where a recording's numbering goes on, and what became of the file that was there if it was damaged. */
export interface Resumed {
  spanId: number;
  turn: number;
  damaged?: { cause: string; kept: string };
}

export class DamagedRecordingError extends Error {}

export const isDamage = (error: unknown): boolean =>
  error instanceof DamagedRecordingError || (isRecord(error) && DAMAGE_CODES.has(Number(error.errcode) & 0xff));

/** Moves a database that nothing has open out of the way, with its log. Returns where it is now. */
export function setAside(file: string): string {
  const kept = `${file}.damaged-${Date.now()}`;
  for (const suffix of ["-wal", "-shm", ""]) if (existsSync(file + suffix)) renameSync(file + suffix, kept + suffix);
  return kept;
}
