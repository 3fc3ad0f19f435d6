import type { DatabaseSync } from "node:sqlite";
import { parseRecord } from "../support/values.ts";

export const FORMAT_VERSION = 1;
export const SCHEMA = `
  CREATE TABLE spans (
    id INTEGER PRIMARY KEY, parentId INTEGER, rootId INTEGER NOT NULL, turn INTEGER, kind TEXT NOT NULL,
    background INTEGER NOT NULL, startedAt REAL NOT NULL, endedAt REAL, input TEXT NOT NULL, output TEXT, error TEXT
  );
  CREATE INDEX spans_by_root ON spans (rootId, kind);
  CREATE INDEX spans_by_kind ON spans (kind, turn);
  CREATE TABLE content (hash TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE kept (key TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE about (json TEXT NOT NULL);
  PRAGMA user_version = ${FORMAT_VERSION};
`;

/** An export of another program's session has no spans. It has the index that implies them, and what that points at. */
export const INDEXED_VERSION = 2;
export const INDEXED_SCHEMA = `
  CREATE TABLE payloads (id INTEGER PRIMARY KEY, packed TEXT NOT NULL);
  PRAGMA user_version = ${INDEXED_VERSION};
`;

export const versionOfRecording = (db: DatabaseSync): number =>
  Number(db.prepare("PRAGMA user_version").get()?.user_version);

export interface About {
  title: string;
  pins: string[];
}

/** Only an exported recording says this itself; a session keeps it beside its recording. */
export function aboutIn(db: DatabaseSync): About {
  const hasTable = db.prepare("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = 'about'").get();
  const { title, pins } = parseRecord(String(hasTable && db.prepare("SELECT json FROM about").get()?.json)) ?? {};
  return {
    title: typeof title === "string" ? title : "",
    pins: Array.isArray(pins) ? pins.filter((pin): pin is string => typeof pin === "string" && pin !== "") : [],
  };
}
