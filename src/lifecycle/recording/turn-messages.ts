import type { AgentMessage } from "../domain/engine/messages.ts";
import type { ConversationSource } from "../domain/source.ts";

/** What one recorded turn read from the mirror, and what it added. */
export interface TurnMessages {
  id: number;
  prompt: string;
  /** Undefined when it ended before it had read the mirror. */
  history?: AgentMessage[];
  said: AgentMessage[];
}

/** Each is read when it is asked for, since every turn has the whole history. */
export function messagesByTurn(recording: ConversationSource): TurnMessages[] {
  const turns = recording.roots().filter((root) => root.kind === "turn");
  return turns.map((root) => ({
    id: root.id,
    get prompt() {
      return root.input.prompt;
    },
    get history() {
      return recording.stepsOf(root).findLast((step) => step.kind === "read-mirror")?.output?.messages;
    },
    get said() {
      return recording.stepsOf(root).findLast((step) => step.kind === "mirror")?.input.messages ?? [];
    },
  }));
}
