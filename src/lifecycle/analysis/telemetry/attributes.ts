import { textOf } from "../../domain/engine/messages.ts";
import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import type { Step } from "../../domain/source.ts";
import type { Attributes, TelemetrySpan } from "../../domain/telemetry.ts";
import { totalsOf } from "../../domain/totals.ts";
import { clipped } from "../../support/basics.ts";
import { summarizeAudit } from "../compactions/audits.ts";
import type { Entry } from "../conversation/conversation.ts";
import { callsIn } from "../ledger/ledger.ts";

// The `gen_ai.*` names are those of OpenTelemetry's semantic conventions.

/** Collectors refuse a request of more than a few megabytes. */
const MAX_TEXT_CHARS = 16_000;
const ENGINE_STEPS: readonly string[] = [...ENGINE_METHODS, "reassemble"];

export interface Description extends Pick<TelemetrySpan, "name" | "isClient" | "attributes"> {
  /** Whatever quotes the conversation. */
  content?(): Attributes;
}

export const cut = (text: string): string => clipped(text, MAX_TEXT_CHARS);

const said = (role: string, text = "", more?: object): string =>
  JSON.stringify([{ role, parts: [{ type: "text", content: cut(text) }], ...more }]);

/** A file leaves empty what it does not know. */
const setupOf = (entry: Entry): Partial<Step<"turn">["input"]["setup"]> =>
  entry.is("turn") || entry.is("compaction") ? entry.root.input.setup : {};

/** Codex's own sign-in is with OpenAI. */
function providerIn(entry: Entry): string | undefined {
  const { provider, modelSource } = setupOf(entry);
  return provider ?? (modelSource === "sign-in" ? "openai" : undefined);
}

function ofTurn(entry: Entry, { turn, input, output }: Step<"turn">): Description {
  const { engine, host, model, tokenBudget } = input.setup;
  const { cost, listCost } = totalsOf(callsIn(entry));
  return {
    name: "invoke_agent",
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": providerIn(entry),
      "gen_ai.request.model": model || undefined,
      "turnscope.turn": turn ?? undefined,
      "turnscope.status": output?.status,
      "turnscope.thread.id": output?.threadId,
      "turnscope.engine": entry.engine?.id ?? (engine || undefined),
      "turnscope.host": host,
      "turnscope.token_budget": tokenBudget || undefined,
      "turnscope.cost": cost ?? undefined,
      "turnscope.list_cost": listCost ?? undefined,
    },
    content: () => ({
      "gen_ai.input.messages": said("user", input.prompt),
      "gen_ai.output.messages": said("assistant", output?.reply, {
        finish_reason: output?.status === "completed" ? "stop" : "error",
      }),
    }),
  };
}

/** Usage stands on model calls alone, so that a sum over a trace counts each token once. */
function ofRequest(entry: Entry, step: Step<"request">): Description {
  const usual = setupOf(entry).model || undefined;
  const { purpose, model: named, body } = step.input;
  const model = named ?? (body as { model?: string } | undefined)?.model ?? usual;
  // Without its rollout, a Codex turn is one request that stands for all of its calls.
  const summed = callsIn(entry).find(({ sumOf }) => sumOf !== undefined)?.usage;
  const usage = step.output?.usage ?? (summed === "incomplete" ? undefined : summed);
  return {
    name: model ? `chat ${model}` : "chat",
    isClient: true,
    attributes: {
      "gen_ai.operation.name": "chat",
      // An engine may have asked another provider than the session's.
      "gen_ai.provider.name": model === usual ? providerIn(entry) : undefined,
      "gen_ai.request.model": model,
      "gen_ai.usage.input_tokens": usage && promptTokens(usage),
      "gen_ai.usage.output_tokens": usage?.output,
      "gen_ai.usage.cache_read.input_tokens": step.input.api === "ollama" ? undefined : usage?.cacheRead,
      "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWrite || undefined,
      "turnscope.purpose": purpose,
    },
  };
}

function ofToolCall({ input, output }: Step<"tool-call">): Description {
  return {
    name: `execute_tool ${input.name}`,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": input.name,
      "gen_ai.tool.call.id": input.id,
    },
    content: () => ({
      "gen_ai.tool.call.arguments": cut(JSON.stringify(input.arguments) ?? ""),
      "gen_ai.tool.call.result": output && cut(textOf({ role: "toolResult", content: output.content })),
    }),
  };
}

function ofCompaction(entry: Entry, step: Step<"compact" | "native-compaction">): Description {
  const [audit] = summarizeAudit(entry, step);
  return {
    name: step.kind === "compact" ? "engine compact" : "native compaction",
    attributes: {
      "turnscope.compaction.compacted": step.output?.compacted,
      "turnscope.compaction.tokens_before": audit?.tokensBefore,
      "turnscope.compaction.tokens_after": audit?.tokensAfter,
    },
    content: () => ({ "turnscope.compaction.summary": audit?.summary ? cut(audit.summary) : undefined }),
  };
}

/** Undefined for a step that is of no interest outside Turnscope. */
export function describeStep(entry: Entry, step: Step): Description | undefined {
  // No host would take these.
  if (ENGINE_STEPS.includes(step.kind) && "forAudit" in step.input) return undefined;
  switch (step.kind) {
    case "turn":
      return ofTurn(entry, step);
    case "request":
      return ofRequest(entry, step);
    case "tool-call":
      return ofToolCall(step);
    case "compact":
    case "native-compaction":
      return ofCompaction(entry, step);
    case "compaction":
      return { name: "compaction", attributes: { "turnscope.engine": entry.engine?.id } };
    case "assemble":
    case "reassemble": {
      const { messages, estimatedTokens } = step.output ?? {};
      const attributes = {
        "turnscope.assembly.messages": Array.isArray(messages) ? messages.length : undefined,
        "turnscope.assembly.estimated_tokens": typeof estimatedTokens === "number" ? estimatedTokens : undefined,
      };
      return { name: `engine ${step.kind}`, attributes };
    }
    default:
      return ENGINE_STEPS.includes(step.kind) ? { name: `engine ${step.kind}`, attributes: {} } : undefined;
  }
}
