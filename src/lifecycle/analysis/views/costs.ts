import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import type { Recording } from "../../domain/source.ts";
import { sum } from "../../support/basics.ts";
import { durationOf } from "../conversation/entry.ts";
import { anatomyOf } from "../requests/anatomy.ts";

/** Token figures are the provider's own. */
export interface Costs {
  /** Over every request of the conversation, its sub-agents' included. */
  inputTokens: number;
  /** The part of `inputTokens` that was a cached prefix. */
  cachedTokens: number;
  /** Each thread has its own prompt-cache key. */
  promptCacheKeys: number;
  /** The model calls of compactions and of the engine itself, which `inputTokens` leaves out. */
  compactionCalls: number;
  compactionInputTokens: number;
  /** Inside the engine's lifecycle calls, its waits for the model included. */
  engineMs: number;
}

export function costsOf(recording: Recording): Costs {
  const requests = recording.spans({ kinds: ["request"] }).map((span) => {
    const { purpose, body } = recording.input(span);
    const usage = recording.output(span)?.usage;
    // Some versions of Codex keep no usage of a remote compaction, which is not therefore free.
    const counted =
      usage || span.error || purpose !== "compaction" ? 0 : anatomyOf(recording, { spanId: span.id })?.counted;
    return {
      purpose,
      cacheKey: body?.prompt_cache_key,
      input: usage ? promptTokens(usage) : (counted ?? 0),
      cached: usage?.cacheRead ?? 0,
    };
  });
  const { conversation = [], others = [] } = Object.groupBy(requests, ({ purpose }) =>
    purpose === "turn" || purpose === "subagent" ? "conversation" : "others",
  );
  return {
    inputTokens: sum(conversation, ({ input }) => input),
    cachedTokens: sum(conversation, ({ cached }) => cached),
    promptCacheKeys: new Set(conversation.flatMap(({ cacheKey }) => cacheKey ?? [])).size,
    compactionCalls: others.length,
    compactionInputTokens: sum(others, ({ input }) => input),
    engineMs: sum(recording.spans({ kinds: ENGINE_METHODS }), (span) => durationOf(span) ?? 0),
  };
}
