import { glob, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { DEFAULT_SETUP } from "../../domain/settings/setup.ts";
import { addSecret } from "../../support/secrets.ts";
import { launchFor, type Launch } from "../harness/codex/launch.ts";
import { modelAccessFor } from "../harness/model-access.ts";
import { readSessionState, recordingFileIn } from "../store/store.ts";
import type { SharedServices } from "./services.ts";

// Only Turnscope's own Codex home is looked in, so a thread in the user's Codex or on a remote server is never touched.

/** Of a damaged session, as many as can still be told. */
async function threadsOf(dir: string, { recordings }: SharedServices): Promise<string[]> {
  const state = await Promise.try(() => readSessionState(dir)).catch(() => undefined);
  // A preview, or a folder that was copied by hand, names the threads of its original.
  if (state && (state.disposable || state.id !== basename(dir))) return [];
  const recorded = await recordings.query(recordingFileIn(dir), "startedThreads", undefined).catch(() => []);
  return [...new Set([...recorded, ...(state && "threadId" in state.binding ? [state.binding.threadId] : [])])];
}

async function rolloutsOf(threadIds: string[], codexHome: string): Promise<{ threadId: string; file: string }[]> {
  if (threadIds.length === 0) return [];
  const names = await Array.fromAsync(glob("{sessions,archived_sessions}/**/rollout-*", { cwd: codexHome }));
  return threadIds.flatMap((threadId) =>
    names.filter((name) => name.includes(`-${threadId}.`)).map((name) => ({ threadId, file: join(codexHome, name) })),
  );
}

/** Codex keeps a thread's text in its databases too. Only an app-server that has the thread loaded may delete it. */
async function haveCodexDelete(threadIds: string[], shared: SharedServices): Promise<void> {
  const { codexHome, codexPool, offlineModel, recordings } = shared;
  const left = new Set(threadIds);
  async function ask(launch: Launch): Promise<void> {
    const lease = codexPool.lease(launch, () => undefined);
    for (const threadId of left)
      if (await lease.call("thread/delete", { threadId }).catch(() => undefined)) left.delete(threadId);
    await lease.release();
  }
  for (const launch of codexPool.running) if ("env" in launch && launch.env.CODEX_HOME === codexHome) await ask(launch);
  if (left.size > 0) {
    const offline = await modelAccessFor(() => DEFAULT_SETUP, offlineModel, addSecret).endpoint();
    await ask(launchFor(DEFAULT_SETUP, offline, codexHome));
  }
  for await (const name of glob("*.sqlite", { cwd: codexHome })) await recordings.vacuum(join(codexHome, name));
}

/** Removes the rollouts of the threads that a closed session began. Doing it `thoroughly` may start a Codex. */
export async function deleteOwnThreads(dir: string, shared: SharedServices, thoroughly: boolean): Promise<void> {
  const rollouts = await rolloutsOf(await threadsOf(dir, shared), shared.codexHome);
  const threadIds = rollouts.map(({ threadId }) => threadId);
  // It fails on a full disk, or with no Codex installed, and the rollouts must go all the same.
  if (thoroughly && threadIds.length > 0) await haveCodexDelete(threadIds, shared).catch(() => undefined);
  for (const { file } of rollouts) await rm(file, { force: true });
}
