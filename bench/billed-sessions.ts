import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { textOf, toolCallsOf } from "../src/lifecycle/domain/engine/messages.ts";
import { messageAt, writeSession } from "./sessions.ts";

// Sessions of 1 MB in which each reply has its counts, where OpenClaw and Codex would put them.

const MESSAGES = 480;
const START = Date.parse("2026-03-01T09:00:00Z");

const timeAt = (session: number, index: number): string => new Date(START + session * 3e6 + index * 4e3).toJSON();
const countsAt = (index: number): { input: number; cached: number; output: number } => ({
  input: 12_000 + index * 450,
  cached: 11_000 + index * 450,
  output: 100,
});

function* transcript(session: number, id: string): Generator<object> {
  yield { type: "session", version: 3, id, timestamp: timeAt(session, 0) };
  for (let index = 0; index < MESSAGES; index += 1) {
    const [message, { input, cached, output }] = [messageAt(index), countsAt(index)];
    const usage = { input: input - cached, output, cacheRead: cached, cacheWrite: 0, totalTokens: input + output };
    const counted = message.role === "assistant" && { provider: "anthropic", model: "claude-sonnet-4-5", usage };
    const place = { id: `m${index}`, parentId: index > 0 ? `m${index - 1}` : null, timestamp: timeAt(session, index) };
    yield { type: "message", ...place, message: { ...message, ...counted } };
  }
}

function* rollout(session: number, id: string): Generator<object> {
  const total = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0, total_tokens: 0 };
  yield { timestamp: timeAt(session, 0), type: "session_meta", payload: { id } };
  for (let index = 0; index < MESSAGES; index += 1) {
    const line = (type: string, payload: object): object => ({ timestamp: timeAt(session, index), type, payload });
    const message = messageAt(index);
    const [{ role, toolCallId, stopReason }, text] = [message, textOf(message)];
    if (role === "user") {
      yield line("event_msg", { type: "task_started", turn_id: `${id}-${index}` });
      yield line("turn_context", { model: "gpt-5.5" });
    }
    if (role === "toolResult")
      yield line("response_item", { type: "function_call_output", call_id: toolCallId, output: text });
    else yield line("response_item", { type: "message", role, content: [{ type: "input_text", text }] });
    for (const { id: callId, name, arguments: given } of toolCallsOf(message))
      yield line("response_item", { type: "function_call", call_id: callId, name, arguments: JSON.stringify(given) });
    if (role !== "assistant") continue;
    const { input, cached, output } = countsAt(index);
    const last = {
      input_tokens: input,
      cached_input_tokens: cached,
      output_tokens: output,
      total_tokens: input + output,
    };
    for (const name of Object.keys(total) as (keyof typeof total)[]) total[name] += last[name];
    yield line("event_msg", { type: "token_count", info: { total_token_usage: total, last_token_usage: last } });
    if (stopReason === "stop") yield line("event_msg", { type: "task_complete" });
  }
}

/** Half are in `.openclaw` and half in `.codex`. */
export function writeBilledSessions(home: string, count: number): void {
  const [ours, theirs] = [".openclaw/agents/main/sessions", ".codex/sessions/2026/03/01"].map((dir) => join(home, dir));
  for (const dir of [ours, theirs]) mkdirSync(dir as string, { recursive: true });
  for (let session = 0; session < count; session += 1) {
    const id = crypto.randomUUID();
    const [path, records] =
      session % 2 === 0
        ? [`${ours}/${id}.jsonl`, transcript(session, id)]
        : [`${theirs}/rollout-2026-03-01T09-00-00-${id}.jsonl`, rollout(session, id)];
    writeFileSync(path, Array.from(records, (record) => `${JSON.stringify(record)}\n`).join(""));
  }
}

const LONG = { messages: 180_000, compactsEvery: 900 };

/** One session of 200 MB in the proportions of a real one: about 1 KB a message, and a bill with every reply. */
export function writeLongBilledSession(path: string): Promise<string> {
  const { messages, compactsEvery } = LONG;
  function* entries(): Generator<object> {
    for (let index = 0; index < messages; index += 1) {
      const [message, since] = [messageAt(index), index % compactsEvery];
      if (index > 0 && since === 0)
        yield {
          type: "compaction",
          id: `c${index}`,
          summary: textOf(messageAt(index - 2)),
          firstKeptEntryId: `m${index - 20}`,
        };
      const { input, cached, output } = countsAt(since / 2);
      const cost = { input: 0.003, output: 0.0015, cacheRead: cached * 3e-7, cacheWrite: 0 };
      const usage = { input: input - cached, output, cacheRead: cached, cacheWrite: 0, cost };
      const billed = message.role === "assistant" && { provider: "anthropic", model: "claude-sonnet-4-5", usage };
      const shorter = message.role === "toolResult" && { content: textOf(message).slice(0, 1400) };
      yield { type: "message", id: `m${index}`, message: { ...message, ...billed, ...shorter } };
    }
  }
  return writeSession(path, entries());
}
