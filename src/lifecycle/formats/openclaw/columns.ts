import type { DatabaseSync } from "node:sqlite";

/** They differ between versions of OpenClaw. A table that is not there has none. */
export function columnsOf(db: DatabaseSync, table: string): string[] {
  return db
    .prepare("SELECT name FROM pragma_table_info(?)")
    .all(table)
    .map(({ name }) => String(name));
}
