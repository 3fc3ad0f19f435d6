import type { CallKind, CallRecord } from "../../domain/calls.ts";
import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import { isOffline } from "../../domain/settings/choices.ts";
import type { TurnSetup } from "../../domain/settings/setup.ts";
import type { Step } from "../../domain/source.ts";
import type { Entry } from "../conversation/conversation.ts";

function kindOfRequest(entry: Entry, { input, parentId }: Step<"request">): CallKind | undefined {
  if (input.purpose !== "llm") return input.purpose === "turn" ? undefined : input.purpose;
  const asker = entry.steps("llm").find(({ id }) => id === parentId)?.parentId;
  return entry.steps(...ENGINE_METHODS, "reassemble").some(({ id }) => id === asker) ? "compaction" : "utility";
}

/** The calls of one of our own sessions. An attempt that failed cost nothing. */
export function recordedCallsIn(entry: Entry): CallRecord[] {
  const answered = entry.steps("request").filter(({ output }) => output !== undefined);
  if (answered.length === 0) return [];
  const lastTurn = entry.conversation.turns.findLast(({ id }) => id <= entry.id);
  const { setup = lastTurn?.root.input.setup } = entry.root.input as { setup?: TurnSetup };
  const isCovered = setup && (setup.modelSource === "sign-in" || isOffline(setup.modelSource));
  return answered.map((step) => {
    const { id, endedAt, startedAt, input, output } = step;
    const model = input.model ?? setup?.model ?? "";
    // An engine may have asked another provider than the session's.
    const provider = input.api === "ollama" ? input.api : model === setup?.model ? setup.provider : undefined;
    const usage = output?.usage ?? "incomplete";
    return {
      id,
      at: endedAt ?? startedAt,
      kind: kindOfRequest(entry, step),
      provider,
      model,
      usage,
      isCovered,
      stepId: id,
    };
  });
}
