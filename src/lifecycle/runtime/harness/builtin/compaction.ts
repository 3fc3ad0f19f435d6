import { estimateTokens } from "../../../domain/engine/estimate.ts";
import type { AgentMessage } from "../../../domain/engine/messages.ts";
import { startOfTail, type KeptTail } from "../../../domain/pressure.ts";
import { projectAsItems } from "../../../domain/projection/items.ts";
import { isCommandMessage } from "../../../domain/turn/command-messages.ts";
import type { NativeCompaction } from "../../../domain/turn/outcome.ts";
import type { Mirror } from "../../store/mirror.ts";

export const SUMMARIZE = "Summarize this conversation so that it can be continued. Keep facts and constraints exact.";

/** OpenClaw's own compaction: a summary entry in the transcript stands for everything before a `tail` or, if that is all there is, the newest turn. */
export async function compactTranscript(
  mirror: Mirror,
  tail: KeptTail | undefined,
  summarize: (older: AgentMessage[]) => Promise<string>,
): Promise<NativeCompaction> {
  const context = await mirror.context();
  const before = context.map(({ message }) => message);
  const isPrompt = (message: AgentMessage): boolean => message.role === "user" && !isCommandMessage(message);
  const cut = (tail && startOfTail(before, tail)) || before.findLastIndex(isPrompt);
  const older = before.slice(0, Math.max(0, cut)).filter(({ excludeFromContext }) => !excludeFromContext);
  if (older.length === 0) return { ok: true, compacted: false, reason: "nothing is older than the newest turn" };

  const summary = await summarize(older);
  if (!summary.trim()) return { ok: false, compacted: false, reason: "the model returned an empty summary" };

  const kept = { firstKeptEntryId: context[cut]?.entry.id, tokensBefore: estimateTokens(before) };
  await mirror.append([{ type: "compaction", timestamp: new Date().toISOString(), summary, ...kept }]);
  const change = {
    before: projectAsItems(before).items,
    after: projectAsItems(await mirror.messages()).items,
    summary,
  };
  return { ok: true, compacted: true, details: { backend: "openclaw", ownsCompaction: true }, change };
}
