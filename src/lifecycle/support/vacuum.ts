import { statSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { MEGABYTE } from "./bytes.ts";

/** Rewriting more would keep the database's other users waiting. */
const MAX_BYTES = 64 * MEGABYTE;

/** Clears deleted rows out of an SQLite file and its log, unless it is large or in use. */
export function vacuum(file: string): void {
  try {
    if (statSync(file).size > MAX_BYTES) return;
    using db = new DatabaseSync(file, { timeout: 1000 });
    db.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  } catch {
    // They are overwritten in time.
  }
}
