import type { CallRecord } from "../../domain/calls.ts";
import type { HeldItems } from "../../domain/held.ts";
import type { TurnSetup } from "../../domain/settings/setup.ts";
import type { Indexed } from "../../domain/source.ts";
import type { Event, Turn, Veil } from "../index/file-index.ts";
import { textAt } from "../index/reading.ts";
import { heldAfter, heldIn } from "./held.ts";
import { promptAt } from "./prompts.ts";
import { errorOf, resultOf, type ImpliedStep } from "./steps.ts";

// The step that stands for a whole event: a turn, a compaction or a command.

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

function replyOf({ items }: Turn, veil: Veil): string {
  for (const item of items.toReversed()) {
    const text = item.role === "assistant" && item.bytes > 0 ? textAt(item, veil) : "";
    if (text !== "") return text;
  }
  return "";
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
  const step: ImpliedStep<"turn"> = {
    kind: "turn",
    startedAt,
    endedAt,
    known,
    input: () => ({
      get prompt(): string {
        return promptAt(prompt, veil);
      },
      setup: setupOf(event),
    }),
    output: () => ({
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
