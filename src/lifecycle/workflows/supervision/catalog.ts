import type { v2 } from "../../runtime/harness/codex/generated/index.ts";
import type { Lease } from "../../runtime/harness/codex/pool.ts";
import { head } from "../../support/basics.ts";
import { InputError } from "../../support/errors.ts";
import { mask } from "../../support/secrets.ts";

// Everything here is passive: it neither resumes a thread nor subscribes to one.

const PAGE_SIZE = 25;
const TITLE_CHARS = 200;
/** Every kind but a subagent's, which belongs to its parent. */
const TOP_LEVEL: v2.ThreadSourceKind[] = ["cli", "vscode", "exec", "appServer", "unknown"];

/** A thread that is not loaded here may well be running in another process, so it is not called idle. */
const ACTIVITIES = { active: "active", idle: "idle", notLoaded: "unknown", systemError: "error" } as const;
export type Activity = (typeof ACTIVITIES)[v2.ThreadStatus["type"]];

export interface ThreadSummary {
  id: string;
  title: string;
  cwd: string;
  model: string | null;
  /** Epoch milliseconds. */
  updatedAt: number;
  activity: Activity;
}

export interface PageRequest {
  cursor?: string;
  /** Part of a title. */
  search?: string;
}

export function titleOf({ id, name, preview }: Pick<v2.Thread, "id" | "name" | "preview">): string {
  return (
    head(mask(name || preview), TITLE_CHARS)
      .replace(/\s+/g, " ")
      .trim() || `Thread ${id}`
  );
}

/** One page of unarchived threads, newest first. A thread's first message is its title unless `metadataOnly`. */
export async function listThreads(
  lease: Lease,
  { cursor, search, metadataOnly }: PageRequest & { metadataOnly: boolean },
): Promise<{ threads: ThreadSummary[]; nextCursor?: string }> {
  const { data, nextCursor } = await lease.call("thread/list", {
    archived: false,
    // Left out, this would mean the configured provider alone.
    modelProviders: [],
    sourceKinds: TOP_LEVEL,
    sortKey: "updated_at",
    searchTerm: search || undefined,
    limit: PAGE_SIZE,
    cursor,
  });
  const threads = data.map((thread) => ({
    id: thread.id,
    title: titleOf(metadataOnly ? { ...thread, preview: "" } : thread),
    cwd: thread.cwd,
    model: thread.model,
    updatedAt: thread.updatedAt * 1000,
    activity: ACTIVITIES[thread.status.type],
  }));
  return { threads, nextCursor: nextCursor ?? undefined };
}

/** Why a thread can be neither branched nor archived, if it cannot. */
export function objectionTo(activity: Activity): string | undefined {
  if (activity === "idle" || activity === "unknown") return undefined;
  return activity === "active" ? "The thread is active" : "Codex reports an error in the thread";
}

/** Reads a thread's status afresh, and refuses one that is not at rest. */
export async function readAtRest(lease: Lease, threadId: string): Promise<v2.Thread> {
  const { thread } = await lease.call("thread/read", { threadId });
  const objection = objectionTo(ACTIVITIES[thread.status.type]);
  if (objection) throw new InputError(objection);
  if (/[\\/]archived_sessions[\\/]/.test(thread.path ?? "")) throw new InputError("The thread is already archived");
  return thread;
}
