import type { Lease } from "../../runtime/harness/codex/pool.ts";
import { InputError } from "../../support/errors.ts";
import { readAtRest } from "./catalog.ts";
import { eachOf } from "./paging.ts";

const DESCENDANTS_PER_PAGE = 100;

/**
 * Archives a thread, which takes its spawned descendants with it, unless one of them is active or has an owner.
 * `owners` has the title of the chat that holds each thread. Whatever cannot be checked refuses.
 */
export async function archiveUnowned(lease: Lease, threadId: string, owners: Map<string, string>): Promise<void> {
  if (owners.has(threadId)) throw new InputError(`The chat “${owners.get(threadId)}” holds the thread`);
  const descendants = eachOf("descendants", (cursor) =>
    lease.call("thread/list", {
      ancestorThreadId: threadId,
      archived: false,
      modelProviders: [],
      limit: DESCENDANTS_PER_PAGE,
      cursor,
    }),
  );
  for await (const { id, status } of descendants) {
    if (id === threadId) throw new Error("Codex's list of descendants runs in a cycle");
    if (owners.has(id)) throw new InputError(`The chat “${owners.get(id)}” holds the descendant ${id}`);
    if (status.type === "active") throw new InputError(`The descendant ${id} is active`);
  }
  // Last, so that as little time as possible lies between this and the archive.
  await readAtRest(lease, threadId);
  await lease.call("thread/archive", { threadId });
}
