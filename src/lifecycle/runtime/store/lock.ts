import { truncateSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { InputError, messageOf } from "../../support/errors.ts";
import { requireDataFolder } from "../../support/home.ts";
import { isRecord } from "../../support/values.ts";

const SQLITE = { busy: 5, corrupt: 11, notADatabase: 26 };

const failedAs = (error: unknown, ...codes: number[]): boolean =>
  isRecord(error) && codes.includes(Number(error.errcode));

/** SQLite's file lock is portable, and the system frees it when a process dies. */
function take(dir: string): DatabaseSync {
  const lock = new DatabaseSync(join(dir, "lock"));
  try {
    lock.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock.close();
    if (!failedAs(error, SQLITE.busy)) throw error;
    throw new InputError("This session is open in another Turnscope process");
  }
}

/** Keeps every other process out of a session's folder until the result is closed. */
export function lockSession(dir: string): DatabaseSync {
  requireDataFolder(dir);
  try {
    return take(dir);
  } catch (error) {
    if (!failedAs(error, SQLITE.corrupt, SQLITE.notADatabase))
      throw error instanceof InputError ? error : new InputError(`${join(dir, "lock")}: ${messageOf(error)}`);
    // Nobody holds it, or it could not have been read. It is emptied in place, so that all still lock the same file.
    truncateSync(join(dir, "lock"));
    return take(dir);
  }
}

/** Refuses a session that another process is using. A lock that cannot be taken at all has no holder. */
export function requireUnheld(dir: string): void {
  try {
    take(dir).close();
  } catch (error) {
    if (error instanceof InputError) throw error;
  }
}
