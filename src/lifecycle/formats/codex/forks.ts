import { glob } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isRecord } from "../../support/values.ts";
import { firstRecords, LineFile } from "../index/line-file.ts";

const MAX_ANCESTORS = 64;
/** The id goes into a glob pattern. */
const THREAD_ID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Gives the path at which a file can be read as plain text. */
export type Unpack = (path: string) => Promise<string>;

/**
 * A fork does not repeat its parent's history; it points into the parent's file. These are the parts of the files
 * that come before `rollout`, oldest first.
 */
export async function openAncestors(rollout: string, unpack: Unpack): Promise<{ files: LineFile[]; missing?: string }> {
  const files: LineFile[] = [];
  const seen = new Set<string>();
  for (let [child, readable] = [rollout, await unpack(rollout)]; ;) {
    const base = baseOf(readable);
    if (!base) return { files };
    if (seen.has(base.threadId)) {
      for (const file of files) file[Symbol.dispose]();
      return { files: [], missing: "its parents form a cycle" };
    }
    if (files.length === MAX_ANCESTORS)
      return {
        files,
        missing: `it has more ancestors than the limit of ${MAX_ANCESTORS}, and only the nearest were read`,
      };
    const parent = await findRollout(child, base.threadId);
    if (!parent) return { files, missing: `the rollout of the parent thread ${base.threadId} was not found` };
    const nameLine = (line: number): string => `Line ${line} of ${basename(parent)}`;
    [child, readable] = [parent, await unpack(parent)];
    files.unshift(new LineFile(readable, { end: base.end, nameLine }));
    seen.add(base.threadId);
  }
}

/** Where in its parent's file a fork begins. */
function baseOf(rollout: string): { threadId: string; end: number } | undefined {
  const { type, payload } = firstRecords(rollout, 1)[0]?.record ?? {};
  const base = type === "session_meta" && isRecord(payload) ? payload.history_base : undefined;
  if (!isRecord(base)) return undefined;
  const { thread_id: threadId, end_byte_offset: end } = base;
  if (typeof threadId !== "string" || typeof end !== "number") return undefined;
  return THREAD_ID.test(threadId) && Number.isSafeInteger(end) && end > 0 ? { threadId, end } : undefined;
}

/** Rollouts live at `CODEX_HOME/sessions/YYYY/MM/DD/rollout-<time>-<thread id>.jsonl`, until they are archived. */
async function findRollout(sibling: string, threadId: string): Promise<string | undefined> {
  const name = `*${threadId}.jsonl{,.zst,.gz}`;
  const home = /^(.*)[\\/](?:sessions[\\/]\d+[\\/]\d+[\\/]\d+|archived_sessions)$/.exec(dirname(sibling))?.[1];
  const cwd = home ?? dirname(sibling);
  const patterns = home === undefined ? [name] : [`sessions/*/*/*/${name}`, `archived_sessions/${name}`];
  const [found] = await Array.fromAsync(glob(patterns, { cwd }));
  return found && join(cwd, found);
}
