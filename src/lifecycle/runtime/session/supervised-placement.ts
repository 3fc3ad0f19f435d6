import { projectAsItems } from "../../domain/projection/items.ts";
import { messageOf } from "../../support/errors.ts";
import type { v2 } from "../harness/codex/generated/index.ts";
import type { Placement } from "../harness/codex/placement.ts";
import type { Lease } from "../harness/codex/pool.ts";
import type { HarnessHost } from "../harness/harness.ts";
import { Mirror } from "../store/mirror.ts";
import { PENDING, type Supervised } from "../store/supervised.ts";
import type { RunnerServices } from "./services.ts";
import { connectionTo } from "./supervision-settings.ts";

function failClosed(cause: string): never {
  throw new Error(`This supervised chat cannot go on: ${cause}. It never moves to another thread or connection.`);
}

/** One thread on the supervision connection, with the model that Codex chose. Undefined for an ordinary session. */
export function supervisedPlacement(host: HarnessHost, { home }: RunnerServices): Placement | undefined {
  const { supervised, binding, setup } = host.store.state;
  if (!supervised) return undefined;
  return {
    home: supervised.connection,
    codexHome: setup.codexUrl ? undefined : supervised.connection,
    injectsHistory: true,
    async launch() {
      if (supervised.released) failClosed("its binding was released");
      if ("threadId" in binding && binding.threadId !== supervised.threadId)
        failClosed("its binding names another thread");
      const { id, launch } = await connectionTo(home).catch((error: unknown) => failClosed(messageOf(error)));
      if (id !== supervised.connection)
        failClosed(`it belongs to ${supervised.connection}, and supervision now uses ${id}`);
      return launch;
    },
    config: async () => ({}),
    beforeAbandoning: failClosed,
    startThread: (lease, params, reason) =>
      reason === PENDING ? startCanonicalThread(host, supervised, lease, params) : failClosed(reason),
  };
}

/** The source is never resumed. A fork pins its snapshot, and shows which model and provider Codex chooses. */
async function startCanonicalThread(
  { store, recorder }: HarnessHost,
  supervised: Supervised,
  lease: Lease,
  params: v2.ThreadStartParams,
): Promise<v2.Thread> {
  const discard = (threadId: string): Promise<unknown> =>
    lease.call("thread/archive", { threadId }).catch((error: unknown) => {
      recorder.log({
        level: "warn",
        message: `The temporary thread ${threadId} was not archived: ${messageOf(error)}`,
      });
    });
  // An earlier first turn made a thread and then never began.
  if (supervised.threadId) await discard(supervised.threadId);

  const { sourceThreadId, lastTurnId } = supervised;
  const fork = await lease.call("thread/fork", { threadId: sourceThreadId, lastTurnId, excludeTurns: true });
  try {
    const { model, modelProvider } = fork;
    const { thread } = await lease.call("thread/start", { ...params, model, modelProvider, threadSource: "appServer" });
    await store.update({
      supervised: { ...supervised, threadId: thread.id },
      setup: { ...store.setup, model, provider: modelProvider },
    });
    const { items } = projectAsItems(await new Mirror(store.seedFile, store.state.id, store.workspace).messages());
    if (items.length > 0)
      await lease.call("thread/inject_items", { threadId: thread.id, items } as v2.ThreadInjectItemsParams);
    return thread;
  } finally {
    await discard(fork.thread.id);
  }
}
