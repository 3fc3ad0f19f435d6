import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { parseRecord } from "../../support/values.ts";
import { DatabaseInPlace } from "../index/in-place.ts";
import type { Snapshots } from "../index/snapshots.ts";
import { columnsOf } from "./columns.ts";

/** OpenClaw notes which keys of its config changed, and not to what. */
export interface ConfigChange {
  at: number;
  keys: string[];
}

const noteShape = z.object({
  ts: z.string(),
  event: z.enum(["config.write", "config.external"]),
  result: z.string().optional(),
  valid: z.boolean().optional(),
  changedPaths: z.array(z.string()).default([]),
});

async function notesIn(stateDir: string, snapshots: Snapshots): Promise<string[]> {
  const [database, log] = [join(stateDir, "state", "openclaw.sqlite"), join(stateDir, "logs", "config-audit.jsonl")];
  const earlier = existsSync(log) ? readFileSync(log, "utf8").split("\n") : [];
  if (!existsSync(database)) return earlier;
  const rows = await new DatabaseInPlace(database, snapshots).read((db) =>
    columnsOf(db, "diagnostic_events").includes("payload_json")
      ? db.prepare("SELECT payload_json AS json FROM diagnostic_events WHERE scope = 'config-audit'").all()
      : [],
  );
  return [...earlier, ...rows.map(({ json }) => String(json))];
}

/** Those that took effect, from its audit of the config. */
export async function configChangesIn(stateDir: string, snapshots: Snapshots): Promise<ConfigChange[]> {
  return (await notesIn(stateDir, snapshots)).flatMap((line) => {
    const note = noteShape.safeParse(parseRecord(line)).data;
    const at = Date.parse(note?.ts ?? "");
    const tookEffect = note && note.valid !== false && !["failed", "rejected"].includes(note.result ?? "");
    return tookEffect && at ? { at, keys: note.changedPaths.filter((key) => !/^(?:meta|wizard)\b/.test(key)) } : [];
  });
}
