import { blocksOf, toolCallsOf } from "../../domain/engine/messages.ts";
import type { Step } from "../../domain/source.ts";
import type { Entry } from "../conversation/conversation.ts";

/**
 * The tools that Codex ran by itself, such as its shell, as steps. A recording has them only as messages, each with the
 * time at which it ended. Each began at the end of the model call that asked for it.
 */
export function nativeCallsOf(entry: Entry): Step<"tool-call">[] {
  const turn = entry.last("model-turn");
  if (!turn || !entry.conversation.has("host")) return [];
  const stepped = new Set(entry.steps("tool-call").map(({ input }) => input.id));
  const results = new Map(entry.said.map((message) => [message.toolCallId, message]));
  const calls = entry.said.flatMap(toolCallsOf).filter(({ id }) => !stepped.has(id));
  return calls.map(({ id, name, arguments: given }, index) => {
    const result = results.get(id);
    const endedAt = result?.timestamp ?? turn.endedAt ?? turn.startedAt;
    const asking = entry.requests.findLast(({ startedAt }) => startedAt <= endedAt);
    return {
      kind: "tool-call",
      id: -1 - index,
      rootId: entry.id,
      parentId: turn.id,
      turn: turn.turn,
      background: false,
      startedAt: Math.min(endedAt, asking?.endedAt ?? endedAt),
      endedAt,
      error: null,
      input: { id, name, arguments: given },
      output: result && { content: blocksOf(result), isError: result.isError === true },
    };
  });
}
