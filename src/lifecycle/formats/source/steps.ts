import type { CompactResult } from "../../domain/engine/contract.ts";
import { blocksOf, toolCallsOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { resultsIn } from "../../domain/engine/tool-pairs.ts";
import type { HistoryItem } from "../../domain/requests/items.ts";
import type { Indexed } from "../../domain/source.ts";
import type { SpanInput, SpanKind, SpanOutput } from "../../domain/spans.ts";
import type { ErrorData } from "../../support/errors.ts";
import { mask } from "../../support/secrets.ts";
import {
  historyNow,
  type Compaction,
  type Event,
  type History,
  type Item,
  type Turn,
  type Veil,
} from "../index/file-index.ts";
import { lazyItems, messageAt, textAt } from "../index/reading.ts";

/** A span that a file implies. Nothing is read until its input or output is asked for. */
export interface ImpliedStep<Kind extends SpanKind = SpanKind> {
  kind: Kind;
  startedAt: number;
  endedAt: number | null;
  error?: ErrorData | null;
  input(): SpanInput<Kind>;
  output(): SpanOutput<Kind> | undefined;
  compaction?: Compaction;
  known?: Indexed;
}

const NO_REQUEST = "this file holds the provider's count of a request, but not the request itself";

const messagesIn = (history: History, veil: Veil): AgentMessage[] =>
  lazyItems(history, (item) => messageAt(item, veil));

export function errorOf({ status, error, items }: Turn): string | undefined {
  const last =
    status === "failed" && !error ? items.findLast(({ role }) => role === "assistant" || role === "custom") : undefined;
  const said = last && messageAt(last);
  const message = said ? (said.errorMessage ?? (Object(said.details) as { error?: unknown }).error) : error;
  return typeof message === "string" ? mask(message) : undefined;
}

export function resultOf(compaction: Compaction, veil: Veil): CompactResult {
  const own = compaction.recorded?.steps.findLast(({ kind }) => kind === "compact");
  if (own)
    return (own.output() as CompactResult | undefined) ?? { ok: false, compacted: false, reason: own.error?.message };
  const { summary, tokensBefore, ...claimed } = veil(compaction.describe());
  const result = { ...claimed, tokensBefore: tokensBefore as number, summary: summary ?? undefined };
  return { ok: true, compacted: true, result };
}

function nativeStep(compaction: Compaction, trigger: "manual" | "auto", veil: Veil): ImpliedStep<"native-compaction"> {
  const { opening, endedAt, before, after, threadId, isOpaque } = compaction;
  const read = (item: Item): HistoryItem => veil(item.source.threadItem?.(item) ?? { type: "other" });
  return {
    kind: "native-compaction",
    startedAt: opening.time,
    endedAt,
    compaction: isOpaque ? undefined : compaction,
    input: () => ({ trigger }),
    output: () => ({
      ok: true,
      compacted: true,
      threadId,
      details: { backend: "codex-app-server", ownsCompaction: false },
      change: isOpaque
        ? undefined
        : {
            summary: veil(compaction.describe()).summary,
            before: lazyItems(before, read),
            after: lazyItems(historyNow(after), read),
          },
    }),
  };
}

function toolCallSteps({ items }: Turn, veil: Veil): ImpliedStep<"tool-call">[] {
  const results = resultsIn(items);
  return items.flatMap((item, row) =>
    (item.calls ?? []).map((id, index): ImpliedStep<"tool-call"> => {
      const result = items[results[row]?.[index] ?? -1];
      return {
        kind: "tool-call",
        startedAt: item.time,
        endedAt: Math.max(item.time, result?.time ?? 0),
        input() {
          const call = toolCallsOf(messageAt(item, veil))[index];
          return { id, name: call?.name ?? "", arguments: call?.arguments };
        },
        output() {
          const message = result && messageAt(result, veil);
          return message && { content: blocksOf(message), isError: message.isError === true };
        },
      };
    }),
  );
}

type StepsOf<E> = { [Kind in SpanKind]?: (event: E, veil: Veil) => Omit<ImpliedStep<Kind>, "kind">[] };

const OF_TURN: StepsOf<Turn> = {
  "read-mirror": ({ startedAt, before, recorded }, veil) => {
    const given = recorded?.steps.find(({ kind }) => kind === "assemble");
    return [
      {
        startedAt,
        endedAt: startedAt,
        known: {
          get outlines(): Item[] {
            return before.items.slice(0, before.length);
          },
        },
        input: () => ({ sessionFile: "" }),
        output: () => ({
          hadSessionFile: before.length > 0,
          // An engine is judged by what it was given, which OpenClaw first cleans and may cut.
          messages: (given?.input() as SpanInput<"assemble"> | undefined)?.messages ?? messagesIn(before, veil),
        }),
      },
    ];
  },
  "model-turn": (turn, veil) => {
    const { endedAt, status, items, prompt, onThread, requests, contextWindow } = turn;
    const sent = onThread?.prompt ?? prompt;
    const assembledAt = turn.recorded?.steps.find(({ kind }) => kind === "assemble")?.endedAt;
    const startedAt = Math.min(endedAt, assembledAt ? assembledAt + 1 : turn.startedAt);
    const answers = (): Item[] => items.slice(prompt ? items.indexOf(prompt) + 1 : 0);
    return [
      {
        startedAt,
        endedAt,
        input: () => ({ promptText: sent ? textAt(sent, veil) : "" }),
        output: () => ({
          status,
          get error(): string | undefined {
            return errorOf(turn);
          },
          get messages(): AgentMessage[] {
            return messagesIn(historyNow(answers()), veil);
          },
          lastCallUsage: requests.findLast(({ usage }) => usage)?.usage,
          contextWindow,
        }),
      },
    ];
  },
  request: ({ requests }, veil) =>
    requests.map(({ startedAt, endedAt, usage, promptTokens, error, traced }) => ({
      startedAt,
      endedAt: Math.max(startedAt, endedAt),
      error: error === undefined ? null : { name: "Error", message: error },
      input: () => traced?.(veil) ?? { purpose: "turn", missing: NO_REQUEST },
      output: () => (usage || !promptTokens ? { usage } : { promptTokens }),
    })),
  "tool-call": toolCallSteps,
  "native-compaction": ({ compactions }, veil) => compactions.map((compaction) => nativeStep(compaction, "auto", veil)),
  mirror: ({ endedAt, items, opening }, veil) => [
    {
      startedAt: endedAt,
      endedAt,
      known: { outlines: items, ofThread: opening.source.threadItem !== undefined },
      input: () => ({ messages: messagesIn(historyNow(items), veil) }),
      output: () => ({ messageCount: items.length }),
    },
  ],
};

const OF_COMPACTION: StepsOf<Compaction> = {
  compact(compaction, veil) {
    const { startedAt, endedAt, layer, recorded } = compaction;
    const step = { startedAt, endedAt, compaction, input: () => ({}), output: () => resultOf(compaction, veil) };
    return layer === "transcript" && !recorded?.steps.some(({ kind }) => kind === "compact") ? [step] : [];
  },
  "native-compaction": (compaction, veil) =>
    compaction.layer === "thread" ? [nativeStep(compaction, "manual", veil)] : [],
};

/** The kinds of step that a file can imply, in the order in which a turn has them. */
export const STEP_KINDS = [...new Set(Object.keys({ ...OF_TURN, ...OF_COMPACTION }))] as SpanKind[];
/** Those that run inside the model's turn. */
export const INNER_KINDS: SpanKind[] = ["request", "tool-call", "native-compaction"];

export function impliedStepsOf(event: Event, kind: SpanKind, veil: Veil): Omit<ImpliedStep, "kind">[] {
  if (event.kind === "change") return [];
  return (event.kind === "turn" ? OF_TURN[kind]?.(event, veil) : OF_COMPACTION[kind]?.(event, veil)) ?? [];
}
