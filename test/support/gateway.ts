import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setImmediate as nextTask } from "node:timers/promises";
import { DURABLE_TRANSCRIPT } from "../../src/lifecycle/domain/engine/capabilities.ts";
import { GatewayRecorder } from "../../src/recorder/gateway-recorder.ts";
import { writeFiles } from "./folders.ts";
import { counted, event, item, jsonl, said } from "./histories.ts";
import { uuid } from "./state-folder.ts";

// Writes a state folder as OpenClaw 2026.9.6 does while it runs, in the same order, with our real recorder inside it.

export const CONFIG = { gateway: { auth: { token: "gateway-pass-phrase" } }, meta: { lastTouchedVersion: "2026.9.6" } };

const SCHEMA = `PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
  CREATE TABLE IF NOT EXISTS session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, status TEXT, ended_at INTEGER);
  CREATE TABLE IF NOT EXISTS transcript_rewrite_watermarks (session_id TEXT PRIMARY KEY, generation TEXT);
  CREATE TABLE IF NOT EXISTS transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER,
    event_zstd BLOB, PRIMARY KEY (session_id, seq))`;

export const storeOf = (dir: string, agent: string) => join(dir, "agents", agent, "agent", "openclaw-agent.sqlite");
export const idOf = (key: string) => key.replaceAll(":", "-");

/** The files of a gateway count whole milliseconds, and only they say what came first. */
async function clockMoved() {
  for (const began = Date.now(); Date.now() < began + 2;) await nextTask();
}

const userMessage = (text: string) => ({ role: "user", content: text, timestamp: Date.now() });
const reply = (text: string, fields: object = {}) => ({
  role: "assistant",
  content: [{ type: "text", text }],
  model: "gpt-5.5",
  stopReason: "stop",
  timestamp: Date.now(),
  ...fields,
});

/** A sound engine. `/compact` has it put a summary in place of all that it has seen, under the session's id. */
export function summarizer(overrides: object = {}) {
  const [seen, cuts] = [new Map<string, any[]>(), new Map<string, { summary: object; upTo: number }>()];
  return () => ({
    info: { id: "notes", name: "Notes", ownsCompaction: true, transcriptSemantics: DURABLE_TRANSCRIPT },
    async assemble({ sessionId, messages }) {
      const cut = cuts.get(sessionId);
      const kept = cut ? [cut.summary, ...messages.filter(({ timestamp }) => timestamp > cut.upTo)] : messages;
      return {
        messages: kept,
        estimatedTokens: Math.ceil(JSON.stringify(kept.map(({ content }) => content)).length / 4),
      };
    },
    async commitTurn({ sessionId, messages }) {
      seen.set(sessionId, [...(seen.get(sessionId) ?? []), ...messages]);
      return { status: "committed" };
    },
    async compact({ sessionId }) {
      const summary = `The user began with: ${seen.get(sessionId)?.[0].content}`;
      cuts.set(sessionId, { summary: { role: "compactionSummary", summary, timestamp: 1 }, upTo: Date.now() });
      return { ok: true, compacted: true, result: { summary, tokensBefore: 900, tokensAfter: 20 } };
    },
    async dispose() {},
    ...overrides,
  });
}

/** Loads the recorder as OpenClaw would. Without `engines`, the field that it relies on is not there. */
export function loadRecorder(dir: string, engines?: Map<string, any>, pluginConfig = {}) {
  const hooks: [string, (event: unknown, context: unknown) => unknown][] = [];
  const warnings: string[] = [];
  const api = {
    config: CONFIG,
    pluginConfig,
    logger: { warn: (text) => warnings.push(text) },
    on: (name, handler) => hooks.push([name, handler]),
  };
  new GatewayRecorder(dir).register(api, () => [{ contextEngines: engines }]);
  const fire = (name: string, event = {}, context = {}) =>
    hooks.filter(([each]) => each === name).map(([, handler]) => handler(event, context));
  fire("gateway_start");
  return { fire, warnings, hooks };
}

interface TurnOptions {
  /** Runs it on this Codex thread, with a rollout. */
  thread?: number;
  traced?: boolean;
  fails?: string;
  /** The model answers once this has resolved. */
  hold?: Promise<unknown>;
}

/** With an `engine`, the recorder is attached to it. Sessions go by their keys, such as `agent:main:main`. With a
 * `modelUrl`, the built-in runtime sends each assembly there, and its counts are true. */
export function startGateway(dir: string, engine?: () => any, modelUrl?: string) {
  if (!existsSync(join(dir, "openclaw.json"))) writeFiles(dir, { "openclaw.json": CONFIG });
  const engines = new Map([["notes", { factory: engine, owner: "plugin:notes" }]]);
  const recorder = engine && loadRecorder(dir, engines);
  const stores = new Map<string, DatabaseSync>();

  function store(key: string) {
    const [, agent] = key.split(":");
    if (!stores.has(agent)) {
      mkdirSync(dirname(storeOf(dir, agent)), { recursive: true });
      stores
        .set(agent, new DatabaseSync(storeOf(dir, agent), { timeout: 5000 }))
        .get(agent)!
        .exec(SCHEMA);
    }
    return stores.get(agent)!;
  }
  const entriesOf = (key: string) =>
    store(key)
      .prepare("SELECT event_json FROM transcript_events WHERE session_id = ? ORDER BY seq")
      .all(idOf(key))
      .map(({ event_json: json }) => JSON.parse(String(json)));
  const setStatus = (key: string, status: string) =>
    store(key)
      .prepare("INSERT OR REPLACE INTO session_windows VALUES (?, ?, ?, ?)")
      .run(idOf(key), key, status, status === "running" ? null : Date.now());

  function append(key: string, ...entries: object[]) {
    const [db, id] = [store(key), idOf(key)];
    let seq = Number(db.prepare("SELECT count(*) AS n FROM transcript_events WHERE session_id = ?").get(id)!.n);
    const insert = (record: object) =>
      db
        .prepare("INSERT INTO transcript_events VALUES (?, ?, ?, ?, NULL)")
        .run(id, seq++, JSON.stringify(record), Date.now());
    db.exec("BEGIN");
    if (seq === 0) insert({ type: "session", version: 4, id });
    for (const entry of entries)
      insert({ id: `e${seq}`, parentId: seq > 1 ? `e${seq - 1}` : null, timestamp: new Date().toJSON(), ...entry });
    db.exec("COMMIT");
  }
  const say = (key: string, ...messages: object[]) =>
    append(key, ...messages.map((message) => ({ type: "message", message })));
  const answer = (key: string, command: string, text: string) =>
    say(key, userMessage(command), reply(text, { provider: "openclaw", model: "gateway-injected" }));

  /** Once Codex has taken a turn, the prompt's row is rewritten in place. */
  function notePrompt(key: string, turnId: string) {
    const [id, identity] = [`'${idOf(key)}'`, `json_object('mirrorIdentity', '${turnId}:prompt')`];
    store(key)
      .exec(`BEGIN; UPDATE transcript_events SET event_json = json_set(event_json, '$.message.__openclaw', ${identity})
      WHERE session_id = ${id} AND seq = (SELECT max(seq) FROM transcript_events WHERE session_id = ${id});
      INSERT OR REPLACE INTO transcript_rewrite_watermarks VALUES (${id}, '${turnId}'); COMMIT`);
  }

  function historyOf(key: string) {
    const entries = entriesOf(key);
    const since = entries.slice(entries.findLastIndex(({ type }) => type === "reset") + 1);
    return since.flatMap(({ message }) =>
      message && message.model !== "gateway-injected" && !message.excludeFromContext ? message : [],
    );
  }

  function toRollout(key: string, thread: number, lines: object[]) {
    const path = join(
      dirname(storeOf(dir, key.split(":")[1])),
      `codex-home/sessions/2026/03/01/rollout-2026-03-01T09-00-00-${uuid(thread)}.jsonl`,
    );
    mkdirSync(dirname(path), { recursive: true });
    const all = [...(existsSync(path) ? [] : [{ type: "session_meta", payload: { id: uuid(thread) } }]), ...lines];
    appendFileSync(path, jsonl(all.map((line) => ({ timestamp: new Date().toJSON(), ...line }))));
  }

  function toTrace(thread: number, turnId: string, body: object) {
    const bundle = join(dir, "turnscope", "trace", `trace-1-${uuid(thread)}`);
    const path = `payloads/${Date.now()}.json`;
    writeFiles(bundle, { "manifest.json": { schema_version: 1 }, [path]: body });
    const common = { wall_time_unix_ms: Date.now(), thread_id: uuid(thread), codex_turn_id: turnId };
    const payloads = [{ type: "inference_started", request_payload: { path } }, { type: "inference_completed" }];
    appendFileSync(
      join(bundle, "trace.jsonl"),
      jsonl(payloads.map((payload) => ({ ...common, payload: { ...payload, inference_call_id: turnId } }))),
    );
  }

  /** Resolves with its count of tokens. */
  async function callModel(key: string, messages: any[]) {
    const [callId, input] = [randomUUID().slice(0, 8), messages.map(({ role, content }) => ({ role, content }))];
    const body = JSON.stringify({ model: "gpt-5.5", instructions: "## /ws/MEMORY.md\nDOOR-1", input });
    recorder?.fire("model_call_started", { callId, sessionId: idOf(key) }, { trace: { spanId: callId } });
    await (
      await fetch(`${modelUrl}/v1/responses`, { method: "POST", body, headers: { traceparent: `00-1-${callId}-01` } })
    ).text();
    await clockMoved();
    return Math.ceil(body.length / 4);
  }

  /** One engine's life. A call that throws costs only itself, and the clock moves between two calls. */
  async function withEngine(
    key: string,
    work: (call: (name: string, params?: object) => Promise<any>) => Promise<void>,
  ) {
    await clockMoved();
    const made = engine && engines.get("notes")!.factory!({ config: CONFIG });
    const common = { sessionId: idOf(key), sessionKey: key, tokenBudget: 128_000, runtimeContext: { config: CONFIG } };
    await work(async (name, params) => {
      const result = await made?.[name]({ ...common, ...params }).catch(() => undefined);
      await clockMoved();
      return result;
    });
    await made?.dispose();
    await clockMoved();
  }

  return {
    store,
    append,
    async turn(key: string, prompt: string, { thread, traced, fails, hold }: TurnOptions = {}) {
      await withEngine(key, async (call) => {
        const [messages, asked] = [historyOf(key), userMessage(prompt)];
        const harnessId = thread ? "codex" : "openclaw";
        say(key, asked);
        const assembly = await call("assemble", { messages, prompt, runtimeSettings: { runtime: { harnessId } } });
        const turnId = `t${Date.now()}`;
        if (thread) notePrompt(key, turnId);
        await hold;
        // A run counts as begun only long after its prompt was written.
        setStatus(key, "running");
        if (fails && thread)
          return append(key, {
            type: "custom_message",
            customType: "run-failed-before-reply",
            content: "No reply",
            details: { error: fails },
          });
        if (fails) return say(key, reply("", { stopReason: "error", errorMessage: fails }));
        const text = `Answer ${messages.length}.`;
        if (thread)
          toRollout(key, thread, [
            event("task_started", { turn_id: turnId }),
            said("user", "<external_openclaw_current_sender>{}</external_openclaw_current_sender>"),
            said("user", prompt),
            said("assistant", text),
            counted(1200 + messages.length),
            event("task_complete"),
          ]);
        if (thread && traced)
          toTrace(thread, turnId, { instructions: "You are Codex.", input: [item("user", prompt)] });
        const input = thread || !modelUrl ? 1000 : await callModel(key, [...assembly.messages, asked]);
        const answered = reply(
          text,
          thread
            ? { idempotencyKey: `codex-app-server:${uuid(thread)}:${turnId}:assistant` }
            : { usage: { input, output: 5 } },
        );
        say(key, answered);
        await call("commitTurn", { messages: [asked, answered] });
      });
      setStatus(key, fails ? "failed" : "done");
    },
    /** The engine compacts first, and then Codex. */
    /** `beforeReply` runs once the engine is done, while the transcript still has nothing of the command. */
    async compact(key: string, thread?: number, beforeReply?: () => Promise<unknown>) {
      await withEngine(key, async (call) => {
        await call("compact", { force: true });
        if (!thread) return;
        await clockMoved();
        const summary = { message: "Summed up.", replacement_history: [item("user", "Summed up.")] };
        toRollout(key, thread, [
          event("task_started"),
          { type: "compacted", payload: summary },
          event("task_complete"),
        ]);
        const marker = {
          customType: "openclaw.context-compaction",
          excludeFromContext: true,
          details: { threadId: uuid(thread) },
        };
        say(key, { role: "custom", content: "Context compacted", ...marker });
      });
      await beforeReply?.().then(clockMoved);
      answer(key, "/compact", "Compacted.");
    },
    async reset(key: string) {
      await clockMoved();
      recorder?.fire("before_reset", { reason: "new" }, { sessionId: idOf(key) });
      append(key, { type: "reset", reason: "new" });
      answer(key, "/new", "New session started.");
    },
    command: answer,
    [Symbol.dispose]() {
      recorder?.fire("gateway_stop");
      for (const db of stores.values()) db.close();
      stores.clear();
    },
  };
}
