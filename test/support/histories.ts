import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { zstdCompressSync } from "node:zlib";
import { ROOT } from "./folders.ts";

// Writers of the files that OpenClaw and Codex leave behind.

const SAMPLES = [join(ROOT, "..", "shared", "samples"), process.env.TURNSCOPE_SAMPLES ?? ""].find(existsSync);
/** Public sample files, where they are at hand. */
export const sample = (name: string) => SAMPLES && join(SAMPLES, name);

export const at = (second: number) => new Date(Date.UTC(2026, 2, 1, 9, 0, second)).toISOString();
export const jsonl = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export const user = (text: string) => ({ type: "message", message: { role: "user", content: text } });
export const assistant = (text: string, fields: object = {}) => ({
  type: "message",
  message: { role: "assistant", content: [{ type: "text", text }], stopReason: "stop", ...fields },
});
const used = (input: number) => ({ usage: { input, output: 5, cacheRead: 100, cacheWrite: 0 } });

/** A header, then entries e1, e2… in one chain. An entry's own `id` or `parentId` wins. */
export function session(entries: object[], version = 3): any[] {
  const linked = entries.map((entry, index) => ({
    id: `e${index + 1}`,
    parentId: index === 0 ? null : `e${index}`,
    timestamp: at(index + 1),
    ...entry,
  }));
  return [{ type: "session", version, id: "s1", timestamp: at(0), cwd: "/work" }, ...linked];
}

/** Three turns. The compaction before the last loses the vault path and keeps the ticket. */
export const INCIDENT = session([
  user("The deploy key is in vault path ops/42."),
  assistant("Noted.", used(900)),
  user("The ticket is OPS-1187. 日本語もどうぞ。"),
  assistant("", {
    content: [{ type: "toolCall", id: "c1", name: "read", arguments: { path: "plan.md" } }],
    ...used(1200),
  }),
  { type: "message", message: { role: "toolResult", toolCallId: "c1", toolName: "read", content: "Freeze at 17:00." } },
  assistant("The freeze is at 17:00.", used(1500)),
  { type: "compaction", summary: "A deploy is planned.", firstKeptEntryId: "e3", tokensBefore: 1600 },
  user("Where is the key?"),
  assistant("I do not know.", used(700)),
]);

export function htmlExport([header, ...entries]: any[], leafId = entries.at(-1).id) {
  const data = Buffer.from(JSON.stringify({ header, entries, leafId, systemPrompt: "", tools: [] })).toString("base64");
  return `<!DOCTYPE html>\n<html><body><script id="session-data" type="application/json">${data}</script><script>throw 1</script></body></html>`;
}

export const branchExport = ([header, ...entries]: any[]) =>
  JSON.stringify({ header, leafId: entries.at(-1).id, entries }, undefined, 2);

/** A store whose rows are still in its write-ahead log, as while OpenClaw runs. Every other row is compressed. */
export function openStore(path: string) {
  const db = new DatabaseSync(path);
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;
    CREATE TABLE session_nodes (session_key TEXT, current_session_id TEXT);
    CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER, event_zstd BLOB)`);
  let seq = 0;
  return {
    db,
    append(id: string, records: unknown[]) {
      db.prepare("INSERT INTO session_nodes VALUES (?, ?)").run(`agent:main:${id}`, id);
      for (const json of records.map((record) => JSON.stringify(record))) {
        const [text, packed] = (seq += 1) % 2 ? [json, null] : [null, zstdCompressSync(json)];
        db.prepare("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)").run(
          id,
          seq,
          text,
          Date.parse(at(seq)),
          packed,
        );
      }
    },
    [Symbol.dispose]: () => db.close(),
  };
}

export const item = (role: string, text: string, id?: string) => ({
  type: "message",
  id,
  role,
  content: [{ type: role === "assistant" ? "output_text" : "input_text", text }],
});
export const said = (role: string, text: string, id?: string) => ({
  type: "response_item",
  payload: item(role, text, id),
});
export const event = (type: string, fields: object = {}) => ({ type: "event_msg", payload: { type, ...fields } });
export const task = (...lines: object[]) => [
  event("task_started", { model_context_window: 9000 }),
  ...lines,
  event("task_complete"),
];
export const counted = (input_tokens: number) =>
  event("token_count", {
    info: { last_token_usage: { input_tokens }, total_token_usage: { total_tokens: input_tokens } },
  });

export function rollout(lines: object[], meta: object = {}): any[] {
  const all = [{ type: "session_meta", payload: { id: "thread-1", ...meta } }, ...lines];
  return all.map((line, index) => ({ timestamp: at(index / 2), ...line }));
}

export function write(dir: string, name: string, content: string | Uint8Array | unknown[]) {
  writeFileSync(join(dir, name), Array.isArray(content) ? jsonl(content) : content);
  return join(dir, name);
}

/** Each file's name and bytes, to show that nothing in a folder was changed or added. */
export const fingerprintOf = (dir: string) =>
  readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(
      ({ name }) =>
        `${name} ${createHash("sha256")
          .update(readFileSync(join(dir, name)))
          .digest("hex")}`,
    );
