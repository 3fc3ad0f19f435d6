import { z } from "zod";
import { MODEL_APIS } from "../../domain/requests/apis.ts";
import type { SpanInput } from "../../domain/spans.ts";
import { isRecord } from "../../support/values.ts";
import { asThreadItem } from "../codex/thread-items.ts";
import { isAnswered, type Event, type ModelCall, type Turn } from "../index/file-index.ts";
import type { Fields } from "../index/line-file.ts";
import type { RequestInput } from "./records.ts";
import type { Call } from "./spool.ts";

const inputShape: z.ZodType<RequestInput> = z
  .object({
    api: z.enum(MODEL_APIS),
    model: z.string(),
    fields: z.record(z.string(), z.unknown()),
    long: z.array(z.string()),
    history: z.string(),
    missing: z.string(),
  })
  .partial()
  .extend({ purpose: z.enum(["turn", "llm"]) })
  .catch({ purpose: "llm", missing: "the recorder's record of it is damaged" });

const [outlines, bodies, items] = [
  new WeakMap<Call, RequestInput>(),
  new WeakMap<Fields, object>(),
  new WeakMap<object, unknown>(),
];

function outlineOf(call: Call): RequestInput {
  if (!outlines.has(call)) outlines.set(call, inputShape.parse(call.outline()));
  return outlines.get(call) as RequestInput;
}

/** The Responses API lets a message go without its type, and with a text for its content. */
function typed(item: Fields): unknown {
  if (!items.has(item)) items.set(item, asThreadItem({ type: "message", ...item }) ?? { type: "other" });
  return items.get(item);
}

function bodyOf(call: Call): object | undefined {
  const { api, fields, long = [], history } = outlineOf(call);
  const payload = history === undefined ? undefined : call.input();
  if (!payload || history === undefined) return undefined;
  if (!bodies.has(payload)) {
    const stored = Array.isArray(payload.messages) ? payload.messages.filter(isRecord) : [];
    const said = stored.slice(long.length);
    bodies.set(payload, {
      ...fields,
      ...Object.fromEntries(long.map((name, index) => [name, stored[index]?.value])),
      [history]: api === "openai-responses" ? said.map(typed) : said,
    });
  }
  return bodies.get(payload);
}

function errorOf(call: Call): string | undefined {
  const { status } = Object(call.output()) as { status?: number };
  if (status === undefined) return outlineOf(call).missing ? undefined : "No answer came";
  return status >= 400 ? `HTTP ${status}` : undefined;
}

function modelCallOf(call: Call, purpose: RequestInput["purpose"], counted?: ModelCall): ModelCall {
  const { api, model, missing } = outlineOf(call);
  const traced = (): SpanInput<"request"> => ({
    purpose,
    api,
    model,
    missing,
    get body() {
      return bodyOf(call);
    },
  });
  const { startedAt, endedAt } = call;
  return { startedAt, endedAt: endedAt ?? startedAt, usage: counted?.usage, error: errorOf(call), traced };
}

/** Each reply answers the last of the session's calls before it. Any other that succeeded was for a summary. */
function requestsOf(turn: Turn, calls: Call[]): ModelCall[] {
  const announced = calls.filter((call) => outlineOf(call).purpose === "turn");
  const replies = turn.items
    .filter(({ role, isExcluded }) => role === "assistant" && !isExcluded)
    .map(({ time }) => time);
  const answered = new Map<Call | undefined, ModelCall | undefined>();
  [...replies, ...(isAnswered(turn) ? [] : [Infinity])].forEach((time, index, times) => {
    const call = announced.findLast(({ startedAt }) => startedAt <= time && startedAt >= (times[index - 1] ?? 0));
    if (call)
      answered.set(
        call,
        turn.requests.find(({ endedAt }) => endedAt === time),
      );
  });
  const isOwn = (call: Call): boolean =>
    answered.has(call) || (announced.includes(call) && errorOf(call) !== undefined && call.startedAt < turn.endedAt);
  const seen = new Set(answered.values());
  return [
    ...turn.requests.filter((counted) => !seen.has(counted)),
    ...calls.map((call) => modelCallOf(call, isOwn(call) ? "turn" : "llm", answered.get(call))),
  ].toSorted((a, b) => a.endedAt - b.endedAt);
}

/** Gives each turn the model calls that the recorder saw from its start to that of the next. */
export function withRequests(events: Event[], calls: Call[]): Event[] {
  let end = calls.length;
  const joined = events.toReversed().map((event) => {
    if (event.kind !== "turn") return event;
    const until = end;
    while ((calls[end - 1]?.startedAt ?? -Infinity) >= event.startedAt) end -= 1;
    return end === until ? event : { ...event, requests: requestsOf(event, calls.slice(end, until)) };
  });
  return joined.toReversed();
}
