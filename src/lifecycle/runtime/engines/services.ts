import { LRUCache } from "lru-cache";
import type { CommitTurnParams, CompactResult } from "../../domain/engine/contract.ts";
import { estimateTokens } from "../../domain/engine/estimate.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import { usableTokens } from "../../domain/projection/limits.ts";
import { isCommandMessage } from "../../domain/turn/command-messages.ts";

/** What a plugin would get from its state folder and from `openclaw/plugin-sdk`. */
export interface EngineServices {
  stateDir: string;
  /** The context as the transcript has it, before any host's filter. */
  transcript(): Promise<AgentMessage[]>;
  /** A plugin's process is ended at this limit. A built-in engine has to keep to it. */
  compactionSeconds(): number;
  delegateCompactionToRuntime(): Promise<CompactResult>;
}

/** By state folder, since a built-in engine is made anew for each turn. */
const lastCommits = new LRUCache<string, string>({ max: 256 });

/** For an engine that stores nothing of a turn, to which a repeat can do no harm. */
export async function acknowledgeCommit(
  { stateDir }: EngineServices,
  { advancementKey }: CommitTurnParams,
): Promise<{ status: "committed" | "duplicate" }> {
  const status = lastCommits.get(stateDir) === advancementKey ? "duplicate" : "committed";
  lastCommits.set(stateDir, advancementKey);
  return { status };
}

/**
 * Where the newest whole turns that fit in a share of the usable budget begin. The last turn always stays, and
 * cutting between turns keeps each tool call with its result.
 */
export function startOfRecentTurns(messages: AgentMessage[], tokenBudget: number | undefined, share = 1): number {
  let room = usableTokens(tokenBudget) * share;
  let start: number | undefined;
  for (const [index, message] of [...messages.entries()].toReversed()) {
    room -= estimateTokens([message]);
    if (room < 0 && start !== undefined) return start;
    if (message.role === "user" && !isCommandMessage(message)) start = index;
  }
  return room < 0 ? (start ?? 0) : 0;
}
