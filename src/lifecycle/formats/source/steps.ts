import type { CallRecord } from "../../domain/calls.ts";
import type { CompactResult } from "../../domain/engine/contract.ts";
import { blocksOf, toolCallsOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { resultsIn } from "../../domain/engine/tool-pairs.ts";
import type { HeldItems } from "../../domain/held.ts";
import type { HistoryItem } from "../../domain/requests/items.ts";
import type { TurnSetup } from "../../domain/settings/setup.ts";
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
import { heldAfter, heldIn } from "./held.ts";
import { promptAt } from "./prompts.ts";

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

/** A file does not say how the engine was set up. A budget of 0 is one that is not known. */
function setupOf(event: Event): TurnSetup {
  const { provider, model = "", contextWindow = 0, threadId } = event as Partial<Turn>;
  const runtime = threadId ? "codex" : "auto";
  const setup: TurnSetup = {
    engine: "",
    projection: "auto",
    compaction: "native-only",
    modelSource: "endpoint",
    runtime,
    provider,
    model,
    tokenBudget: contextWindow,
  };
  return Object.assign(setup, event.recorded?.setup);
}

function errorOf({ status, error, items }: Turn): string | undefined {
  const last =
    status === "failed" && !error ? items.findLast(({ role }) => role === "assistant" || role === "custom") : undefined;
  const said = last && messageAt(last);
  const message = said ? (said.errorMessage ?? (Object(said.details) as { error?: unknown }).error) : error;
  return typeof message === "string" ? mask(message) : undefined;
}

function replyOf({ items }: Turn, veil: Veil): string {
  for (const item of items.toReversed()) {
    const text = item.role === "assistant" && item.bytes > 0 ? textAt(item, veil) : "";
    if (text !== "") return text;
  }
  return "";
}

function resultOf(compaction: Compaction, veil: Veil): CompactResult {
  const own = compaction.recorded?.steps.findLast(({ kind }) => kind === "compact");
  if (own)
    return (own.output() as CompactResult | undefined) ?? { ok: false, compacted: false, reason: own.error?.message };
  const { summary, tokensBefore, ...claimed } = veil(compaction.describe());
  const result = { ...claimed, tokensBefore: tokensBefore as number, summary: summary ?? undefined };
  return { ok: true, compacted: true, result };
}

export function rootStepOf(event: Event, veil: Veil): ImpliedStep {
  const step = endedRootOf(event, veil);
  return event.isRunning ? { ...step, endedAt: null, output: () => undefined } : step;
}

/** A class, since an object with a getter of its own takes many times the memory. */
class IndexedRoot implements Indexed {
  readonly breaks: Indexed["breaks"];
  readonly reset: Indexed["reset"];
  readonly trigger: Indexed["trigger"];
  readonly turnKind: Indexed["turnKind"];
  readonly calls: Indexed["calls"];
  readonly #event: Event;
  readonly #veil: Veil;

  constructor(event: Event, veil: Veil) {
    this.breaks = event.breaks;
    this.reset = event.kind === "change" ? event.reset : undefined;
    this.trigger = event.kind === "compaction" ? event.trigger : undefined;
    this.turnKind = event.opening.begins;
    this.calls = event.calls;
    this.#event = event;
    this.#veil = veil;
  }

  get held(): HeldItems | undefined {
    return heldAfter(this.#event, this.#veil);
  }

  heldIn(call: CallRecord): HeldItems | undefined {
    return heldIn(call, this.#event, this.#veil);
  }
}

function endedRootOf(event: Event, veil: Veil): ImpliedStep {
  const { startedAt, endedAt } = event;
  const known = new IndexedRoot(event, veil);
  if (event.kind === "change") {
    const [input, output] = [{ text: event.title }, { text: event.outcome }];
    return {
      kind: "command",
      startedAt,
      endedAt,
      known,
      input: () => input,
      output: () => output,
    };
  }
  if (event.kind === "compaction") {
    return {
      kind: "compaction",
      startedAt,
      endedAt,
      known,
      input: () => ({ setup: setupOf(event) }),
      output: () => resultOf(event, veil),
    };
  }
  const { status, threadId, prompt } = event;
  // Most readers of a turn want only its set-up or its status, and there can be many thousands of turns.
  let input: SpanInput<"turn"> | undefined;
  let output: SpanOutput<"turn"> | undefined;
  const step: ImpliedStep<"turn"> = {
    kind: "turn",
    startedAt,
    endedAt,
    known,
    input: () =>
      (input ??= {
        get prompt(): string {
          return promptAt(prompt, veil);
        },
        setup: setupOf(event),
      }),
    output: () =>
      (output ??= {
        status,
        threadId,
        get reply(): string {
          return replyOf(event, veil);
        },
        get error(): string | undefined {
          return errorOf(event);
        },
      }),
  };
  return step;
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
