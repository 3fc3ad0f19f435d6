import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { textOf, toolCallsOf, type AgentMessage } from "../src/lifecycle/domain/engine/messages.ts";

// Large sessions in the proportions of a coding agent's: about 2 KB a message, most of it in tool results.

export const MESSAGES_IN_200_MB = 100_000;
export const NEEDLE = "the needle in the haystack";
const MESSAGES_PER_TURN = 10;
const MESSAGES_PER_COMPACTION = 2000;

const prose = (index: number, times: number): string =>
  `Step ${index}: the "build" reads src/module-${index}.ts, and the café's cache is kept.\n`.repeat(times);

export function messageAt(index: number): AgentMessage {
  const place = index % MESSAGES_PER_TURN;
  const content = [{ type: "text" as const, text: prose(index, 4) }];
  if (place === 0) return { role: "user", content };
  if (place === MESSAGES_PER_TURN - 1) return { role: "assistant", content, stopReason: "stop" };
  if (place % 2 === 0)
    return { role: "toolResult", toolCallId: `call_${index - 1}`, toolName: "read", content: prose(index, 49) };
  const call = {
    type: "toolCall" as const,
    id: `call_${index}`,
    name: "read",
    arguments: { path: `module-${index}.ts` },
  };
  return { role: "assistant", content: [...content, call], stopReason: "toolUse" };
}

function* entriesOf(count: number, compactsEvery: number): Generator<object> {
  for (let index = 0; index < count; index += 1) {
    if (index > 0 && index % compactsEvery === 0)
      yield { type: "compaction", id: `c${index}`, summary: prose(index, 20), firstKeptEntryId: `m${index - 20}` };
    yield { type: "message", id: `m${index}`, message: messageAt(index) };
  }
  yield { type: "message", id: "last", message: { role: "user", content: NEEDLE } };
}

export async function writeSession(path: string, entries: Iterable<object>): Promise<string> {
  function* lines(): Generator<string> {
    yield `${JSON.stringify({ type: "session", version: 3, id: "bench" })}\n`;
    let parentId: unknown = null;
    for (const entry of entries) {
      yield `${JSON.stringify({ ...entry, parentId, timestamp: "2026-03-01T09:00:00.000Z" })}\n`;
      parentId = Reflect.get(entry, "id");
    }
  }
  await pipeline(lines, createWriteStream(path));
  return path;
}

export const writeLongSession = (
  path: string,
  count: number,
  { compactsEvery = MESSAGES_PER_COMPACTION } = {},
): Promise<string> => writeSession(path, entriesOf(count, compactsEvery));

/** A message as Codex writes it, with the events that go with it. */
function* rolloutRecordsAt(index: number): Generator<[type: string, payload: object]> {
  const message = messageAt(index);
  const { role, toolCallId, stopReason } = message;
  const text = textOf(message);
  if (role === "user") yield ["event_msg", { type: "task_started", model_context_window: 258_400 }];
  if (role === "toolResult")
    yield ["response_item", { type: "function_call_output", call_id: toolCallId, output: text }];
  else yield ["response_item", { type: "message", id: `msg_${index}`, role, content: [{ type: "input_text", text }] }];
  for (const { id, name, arguments: given } of toolCallsOf(message))
    yield ["response_item", { type: "function_call", call_id: id, name, arguments: JSON.stringify(given) }];
  if (stopReason !== "stop") return;
  yield [
    "event_msg",
    { type: "token_count", info: { last_token_usage: { input_tokens: 9000, cached_input_tokens: 8000 } } },
  ];
  yield ["event_msg", { type: "task_complete" }];
}

export const rolloutLine = (type: string, payload: object): string =>
  `${JSON.stringify({ timestamp: "2026-03-01T09:00:00.000Z", type, payload })}\n`;

export async function writeRollout(path: string, count: number, { compactsEvery = Infinity } = {}): Promise<string> {
  function* lines(): Generator<string> {
    yield rolloutLine("session_meta", { id: "bench" });
    for (let index = 0; index < count; index += 1) {
      if (index > 0 && index % compactsEvery === 0) yield rolloutLine("compacted", { message: prose(index, 20) });
      for (const record of rolloutRecordsAt(index)) yield rolloutLine(...record);
    }
  }
  await pipeline(lines, createWriteStream(path));
  return path;
}

/** The baseline for a file: split it at newlines, and parse each line. */
export async function parseEachLine(path: string): Promise<void> {
  let rest = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 }) as AsyncIterable<Buffer>) {
    const bytes = Buffer.concat([rest, chunk]);
    let start = 0;
    for (let end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start))
      JSON.parse(bytes.toString("utf8", start, end));
    rest = bytes.subarray(start);
  }
}
