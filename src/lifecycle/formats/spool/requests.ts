import { z } from "zod";
import type { CallKind, CallRecord } from "../../domain/calls.ts";
import { MODEL_APIS } from "../../domain/requests/apis.ts";
import type { CapturedRequest } from "../../domain/requests/responses.ts";
import type { SpanInput } from "../../domain/spans.ts";
import { derived, derivedByKey } from "../../support/derived.ts";
import { isRecord } from "../../support/values.ts";
import { asThreadItem } from "../codex/thread-items.ts";
import { callIdFrom } from "../index/calls.ts";
import { isAnswered, type Event, type ModelCall, type Turn } from "../index/file-index.ts";
import type { Fields } from "../index/line-file.ts";
import { NO_SESSION, type RequestInput } from "./records.ts";
import { Spool, type Call } from "./spool.ts";

/** A flush's prompt is the last of its request, but for OpenClaw's notes. */
const FLUSH_PROMPT_CHARS = 20_000;

const count = z.number().nonnegative();
const inputShape: z.ZodType<RequestInput> = z
  .object({
    api: z.enum(MODEL_APIS),
    model: z.string(),
    fields: z.record(z.string(), z.unknown()),
    long: z.array(z.string()),
    history: z.string(),
    missing: z.string(),
    usage: z.object({
      input: count,
      output: count,
      cacheRead: count,
      cacheWrite: count,
      cacheWrite1h: count.optional(),
      total: count,
    }),
  })
  .partial()
  .extend({ purpose: z.enum(["turn", "llm"]) })
  .catch({ purpose: "llm", missing: "the recorder's record of it is damaged" });

const outlineOf = derived((call: Call): RequestInput => inputShape.parse(call.outline()));

/** The Responses API lets a message go without its type, and with a text for its content. */
const typed = derived((item: Fields): unknown => asThreadItem({ type: "message", ...item }) ?? { type: "other" });

const bodyIn = derivedByKey((payload: Fields, history: string, { api, fields, long = [] }: RequestInput): object => {
  const stored = Array.isArray(payload.messages) ? payload.messages.filter(isRecord) : [];
  const said = stored.slice(long.length);
  return {
    ...fields,
    ...Object.fromEntries(long.map((name, index) => [name, stored[index]?.value])),
    [history]: api === "openai-responses" ? said.map(typed) : said,
  };
});

function bodyOf(call: Call): object | undefined {
  const outline = outlineOf(call);
  return outline.history === undefined ? undefined : bodyIn(call.input(), outline.history, outline);
}

const offersTools = (call: Call): boolean | undefined => outlineOf(call).long?.includes("tools");

function errorOf(call: Call): string | undefined {
  const { status } = Object(call.output()) as { status?: number };
  if (status === undefined) return outlineOf(call).missing ? undefined : "No answer came";
  return status >= 400 ? `HTTP ${status}` : undefined;
}

function capturedOf(call: Call): CapturedRequest<object> {
  const { api, model, missing } = outlineOf(call);
  return {
    api,
    model,
    missing,
    get body() {
      return bodyOf(call);
    },
  };
}

function modelCallOf(call: Call, purpose: RequestInput["purpose"], counted?: ModelCall): ModelCall {
  const traced = (): SpanInput<"request"> => Object.assign(capturedOf(call), { purpose });
  const { startedAt, endedAt } = call;
  const usage = counted?.usage ?? outlineOf(call).usage;
  return { startedAt, endedAt: endedAt ?? startedAt, usage, error: errorOf(call), traced };
}

/** Of a call that no transcript has. One that was refused cost nothing. */
function recordOf(call: Call, kind?: CallKind): CallRecord[] {
  const { model = "", usage = errorOf(call) ? undefined : "incomplete" } = outlineOf(call);
  if (!usage) return [];
  const [id, at] = [callIdFrom(model, call.startedAt, usage), call.endedAt ?? call.startedAt];
  return [{ id, at, kind, model, usage, isWatched: true, request: () => capturedOf(call) }];
}

/** Each reply answers the last of the session's calls before it. Any other that succeeded was for a summary. */
function joined(turn: Turn, calls: Call[], isSummary: (call: Call) => boolean, isSummaryBilled: boolean): Turn {
  const announced = calls.filter((call) => outlineOf(call).purpose === "turn");
  const replies = turn.items
    .filter(({ role, isExcluded }) => role === "assistant" && !isExcluded)
    .map(({ time }) => time);
  const answered = new Map<Call | undefined, ModelCall | undefined>();
  [...replies, ...(isAnswered(turn) ? [] : [Infinity])].forEach((time, index, times) => {
    const call = announced.findLast(({ startedAt }) => startedAt <= time && startedAt >= (times[index - 1] ?? 0));
    // A turn can fail in the compaction before its first call.
    if (call && (time < Infinity || !isSummary(call)))
      answered.set(
        call,
        turn.requests.find(({ endedAt }) => endedAt === time),
      );
  });
  const isOwn = (call: Call): boolean =>
    answered.has(call) || (announced.includes(call) && errorOf(call) !== undefined && call.startedAt < turn.endedAt);
  const seen = new Set(answered.values());
  const requests = [
    ...turn.requests.filter((counted) => !seen.has(counted)),
    ...calls.map((call) => modelCallOf(call, isOwn(call) ? "turn" : "llm", answered.get(call))),
  ];
  // Where a reply has no counts to trust, the recorder's take their place.
  const added = calls.flatMap((call) =>
    answered.get(call) || (isSummaryBilled && !isOwn(call))
      ? []
      : recordOf(call, isOwn(call) ? undefined : "compaction"),
  );
  const isRecounted = added.some(({ kind }) => kind === undefined);
  const written = (turn.calls ?? []).flatMap((call) =>
    isRecounted && call.usage === "incomplete" ? [] : { ...call, isWatched: true },
  );
  return {
    ...turn,
    requests: requests.toSorted((a, b) => a.endedAt - b.endedAt),
    calls: [...written, ...added].toSorted((a, b) => a.at - b.at),
  };
}

/** Gives each turn the model calls that the recorder saw from its start to that of the next. */
export function withRequests(events: Event[], calls: Call[]): Event[] {
  let end = calls.length;
  const hasTools = calls.some(offersTools);
  const isSummary = (call: Call): boolean => hasTools && offersTools(call) === false;
  const first = events.find(({ kind }) => kind === "turn");
  // A summary in the transcript may say what it cost.
  let isSummaryBilled = false;
  const all = events.toReversed().map((event) => {
    isSummaryBilled ||=
      event.kind === "compaction" &&
      event.layer === "transcript" &&
      Boolean(event.calls?.some(({ kind }) => kind === "compaction"));
    if (event.kind !== "turn") return event;
    const [until, isBilled] = [end, isSummaryBilled];
    isSummaryBilled = false;
    while (end > 0 && (event === first || (calls[end - 1]?.startedAt ?? 0) >= event.startedAt)) end -= 1;
    return end === until ? event : joined(event, calls.slice(end, until), isSummary, isBilled);
  });
  return all.toReversed();
}

/** The calls in a file of the spool that belongs to no transcript: a memory flush's, or those tied to no session. */
export function strayCallsIn({ session, requests }: Spool): CallRecord[] {
  const key = session?.key ?? "";
  const isFlush = (call: Call): boolean =>
    /memory flush/i.test(JSON.stringify(call.input().messages ?? []).slice(-FLUSH_PROMPT_CHARS));
  const kind = key.includes(":internal-session-effects:")
    ? requests.some(isFlush)
      ? "memory-flush"
      : "utility"
    : kindOfKey(key);
  return requests.flatMap((call) => recordOf(call, session?.id === NO_SESSION ? "utility" : kind));
}

const kindOfKey = (key: string): CallKind =>
  (["cron", "subagent"] as const).find((kind) => key.includes(`:${kind}:`)) ?? "chat";
