import type { OpenedThread } from "../../../domain/turn/prepared.ts";
import { messageOf } from "../../../support/errors.ts";
import { digest } from "../../../support/values.ts";
import type { Binding, BindingState } from "../../store/binding.ts";
import type { HarnessHost } from "../harness.ts";
import type { FrameTap } from "./frame-router.ts";
import type { v2 } from "./generated/index.ts";
import { hookConfig, relayedEvents } from "./hooks/config.ts";
import type { NativeTurnEnd } from "./native-turn.ts";
import type { Placement } from "./placement.ts";
import type { CodexPool, Lease } from "./pool.ts";
import { threadSettings, type ThreadSettings } from "./settings.ts";
import { LoadedThread } from "./thread.ts";

export interface CodexHost extends HarnessHost {
  pool: CodexPool;
  onFrame: FrameTap;
  placement(): Placement;
  /** Whether some plugin has this hook. */
  isHeard(hook: string): boolean;
}

/** A session's connection to Codex, its binding, and the thread that it has loaded. */
export class SessionThreads {
  readonly #host: CodexHost;
  #lease?: Lease;
  #loaded?: { thread: LoadedThread; configDigest: string };

  constructor(host: CodexHost) {
    this.#host = host;
  }

  get binding(): BindingState {
    const state = this.#host.store.state.binding;
    const moved = "threadId" in state && state.home !== this.#host.placement().home;
    return moved ? { unusable: "the model provider or Codex's settings changed" } : state;
  }

  /** Of the app-server that the session last talked to. */
  get version(): string | undefined {
    return this.#lease?.connection.version;
  }

  get loaded(): LoadedThread {
    if (!this.#loaded) throw new Error("The connection to Codex was replaced before the turn began");
    return this.#loaded.thread;
  }

  async connect(): Promise<Lease> {
    const { pool, onFrame } = this.#host;
    const launch = await this.#host.placement().launch();
    if (this.#lease?.serves(launch)) return this.#lease;
    const [previous, loaded] = [this.#lease, this.#loaded];
    const lease = (this.#lease = pool.lease(launch, onFrame));
    this.#loaded = undefined;
    await loaded?.thread.release();
    await previous?.release();
    return lease;
  }

  async start(
    own: Pick<v2.ThreadStartParams, "developerInstructions" | "dynamicTools">,
    reason: string,
  ): Promise<OpenedThread> {
    const lease = await this.connect();
    const settings = await this.#settings();
    await this.#unload();
    const thread = await this.#host.placement().startThread(lease, { ...settings, ...own }, reason);
    this.#load(thread, lease, settings);
    return { action: "started", threadId: thread.id, reason };
  }

  /** A resumed thread forgets its instructions at its next compaction, unless it is given them again. */
  async resume(binding: Binding, developerInstructions: string): Promise<OpenedThread> {
    const { threadId } = binding;
    const lease = await this.connect();
    const settings = await this.#settings();
    if (this.#loaded?.thread.id === threadId && this.#loaded.configDigest === digest(settings.config))
      return { action: "continued", threadId };
    // Codex applies a new config, such as a new plugin's hooks, only to a thread that nobody is subscribed to.
    await this.#unload();
    try {
      this.#load(
        (await lease.call("thread/resume", { ...settings, developerInstructions, threadId, excludeTurns: true }))
          .thread,
        lease,
        settings,
      );
      return { action: "resumed", threadId };
    } catch (error) {
      if (!lease.connection.isOpen) throw error;
      return this.abandon(binding, `Codex could not resume the thread: ${messageOf(error)}`);
    }
  }

  async abandon({ threadId }: Binding, reason: string): Promise<OpenedThread> {
    this.#host.placement().beforeAbandoning?.(reason);
    await this.#host.store.bind({ unusable: reason });
    return { action: "unusable", threadId, reason };
  }

  /** Killing a local Codex ends its turns. A remote one may go on, and later work must not overlap with it. */
  async detachIfUnconfirmed({ unconfirmed }: NativeTurnEnd): Promise<void> {
    if (unconfirmed && this.#host.store.setup.codexUrl) {
      await this.#host.store.bind({ unusable: "the remote thread never confirmed an interrupt" });
    }
  }

  async close(): Promise<void> {
    await this.#unload();
    await this.#lease?.release();
    this.#lease = undefined;
  }

  #load(thread: v2.Thread, lease: Lease, { config }: ThreadSettings): void {
    this.#loaded = { thread: new LoadedThread(thread, lease, this.#host.recorder), configDigest: digest(config) };
  }

  async #unload(): Promise<void> {
    await this.#loaded?.thread.release();
    this.#loaded = undefined;
  }

  async #settings(): Promise<ThreadSettings> {
    const { store, pool, recorder } = this.#host;
    const settings = await threadSettings(store, this.#host.placement());
    const events = relayedEvents(store.setup, (hook) => this.#host.isHeard(hook));
    if (events.length === 0) return settings;
    if (!store.setup.codexUrl) {
      const config = { ...settings.config, ...hookConfig(events, await pool.relay.port(), store.setup) };
      return { ...settings, config } as ThreadSettings;
    }
    recorder.log({
      level: "warn",
      message: `A remote app-server cannot run our hook command, so these are not relayed: ${events.join(", ")}`,
    });
    return settings;
  }
}
