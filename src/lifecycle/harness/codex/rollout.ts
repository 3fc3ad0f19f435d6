import { glob } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { readJsonLines } from "../../support/files.ts";
import type { HistoryChange } from "../harness.ts";
import { isEncryptedSummary, itemRole, itemText } from "../responses.ts";
import { withoutSummaryPreamble } from "./conventions.ts";
import type { ResponseItem } from "./generated/index.ts";

const MAX_FORK_DEPTH = 64;
const item = z.custom<ResponseItem>((value) => typeof value === "object" && value !== null && "type" in value);
const lineShape = z.discriminatedUnion("type", [
  z.object({ type: z.literal("response_item"), payload: item }),
  z.object({
    type: z.literal("compacted"),
    payload: z.object({ message: z.string(), replacement_history: z.array(item) }),
  }),
  z.object({
    type: z.literal("session_meta"),
    payload: z.object({ history_base: z.object({ thread_id: z.uuid(), end_byte_offset: z.int().positive() }) }),
  }),
]);

/** The last `count` compactions of a thread, from its rollout file. The protocol does not say what they kept. */
export async function readCompactions(rollout: string, count: number): Promise<HistoryChange[]> {
  const changes: HistoryChange[] = [];
  await replay(rollout, undefined, 0, (change) => {
    if (changes.push(change) > count) changes.shift();
  });
  return changes;
}

/** The history at `byteLength` into a rollout, or at its end. */
async function replay(
  rollout: string,
  byteLength: number | undefined,
  depth: number,
  onCompaction?: (change: HistoryChange) => void,
): Promise<ResponseItem[]> {
  if (depth > MAX_FORK_DEPTH) throw new Error(`the thread is forked more than ${MAX_FORK_DEPTH} levels deep`);
  let history: ResponseItem[] = [];
  for await (const { record } of readJsonLines(rollout, { end: byteLength && byteLength - 1 })) {
    const line = lineShape.safeParse(record).data;
    if (line?.type === "response_item") {
      history.push(line.payload);
    } else if (line?.type === "session_meta") {
      // A fork does not repeat its parent's history; it points into the parent's file.
      const base = line.payload.history_base;
      history = await replay(await findRollout(rollout, base.thread_id), base.end_byte_offset, depth + 1);
    } else if (line) {
      const { message, replacement_history: after } = line.payload;
      const summary = message === "" && after.some(isEncryptedSummary) ? null : withoutSummaryPreamble(message);
      onCompaction?.({ before: withoutSummaryReply(history, message), after, summary });
      history = [...after];
    }
  }
  return history;
}

/** The model's answer to the compaction prompt is logged as an item, but it never was part of the history. */
function withoutSummaryReply(history: ResponseItem[], message: string): ResponseItem[] {
  const last = history.at(-1);
  if (!last || itemRole(last) !== "assistant" || message === "" || !message.endsWith(itemText(last))) return history;
  return history.slice(0, history.slice(0, -1).findLastIndex((each) => each.type !== "reasoning") + 1);
}

/** Rollouts live at `CODEX_HOME/sessions/YYYY/MM/DD/rollout-<time>-<thread id>.jsonl`, until they are archived. */
async function findRollout(sibling: string, threadId: string): Promise<string> {
  const codexHome = resolve(sibling, "../../../../..");
  const [found] = await Array.fromAsync(
    glob(`{sessions,archived_sessions}/**/rollout-*-${threadId}.jsonl`, { cwd: codexHome }),
  );
  if (!found) throw new Error(`the rollout of the parent thread ${threadId} is gone`);
  return join(codexHome, found);
}
