import { digest } from "../../../support/values.ts";
import type { HarnessHost } from "../harness.ts";
import type { v2 } from "./generated/index.ts";
import { launchFor, remoteProviderConfig, type Launch } from "./launch.ts";
import type { Lease } from "./pool.ts";

/** Where a session's threads live, and on what terms. */
export interface Placement {
  /** A digest of what a thread cannot take on once it has begun. A binding with another one is not used. */
  home: string;
  /** Undefined leaves the thread on the model that it has. */
  model?: string;
  /** Where Codex saves what it generates, if that is on this machine. */
  codexHome?: string;
  /** `startThread` puts the history into a new thread itself. */
  injectsHistory?: boolean;
  launch(): Promise<Launch>;
  /** Added to each thread's `config`. */
  config(): Promise<Record<string, unknown>>;
  /** Throws where the session must not go on without its bound thread. The binding is then kept. */
  beforeAbandoning?(reason: string): void;
  /** `reason` says why no bound thread can serve. Throwing fails the turn, where a new thread would be wrong. */
  startThread(lease: Lease, params: v2.ThreadStartParams, reason: string): Promise<v2.Thread>;
}

/** In the harness's own Codex home, or on the app-server that the settings name. */
export function ownPlacement({ store, model }: HarnessHost, codexHome: string): Placement {
  const { setup } = store;
  const { modelSource, codexUrl, codexCommand, codexConfig, lightweight } = setup;
  return {
    home: digest([modelSource, codexUrl, codexCommand, codexConfig, lightweight]),
    model: setup.model,
    codexHome,
    launch: async () => launchFor(setup, await model.endpoint(), codexHome),
    config: async () => (codexUrl ? remoteProviderConfig(setup, await model.endpoint()) : {}),
    startThread: async (lease, params) => (await lease.call("thread/start", params)).thread,
  };
}
