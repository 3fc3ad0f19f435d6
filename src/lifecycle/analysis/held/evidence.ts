import type { Turn } from "../conversation/conversation.ts";
import { assembledContext } from "./assembled.ts";
import { capturedContext } from "./captured.ts";
import type { Context } from "./context.ts";
import { indexedContext } from "./indexed.ts";

/** Why nothing shows what the model held in a turn. */
export type Blank = "running" | "replayed" | "not sent" | "no reply" | "not captured";

/** What the model held at the end of a turn, by the best evidence that there is. */
export function contextOf(turn: Turn): Context | undefined {
  const [captured, held] = [capturedContext(turn), turn.root.indexed?.held];
  if (captured || !held) return captured;
  return (held.ofThread ? undefined : assembledContext(turn)) ?? indexedContext(turn, held);
}

export function whyBlank(turn: Turn): Blank {
  if (turn.isRunning) return "running";
  if (!turn.conversation.has("host")) return "no reply";
  const sent = turn.last("model-turn");
  if (sent?.output?.replayed) return "replayed";
  // A crash can lose a turn's last steps.
  return turn.root.output && !sent ? "not sent" : "not captured";
}
