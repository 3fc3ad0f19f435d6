import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { ViewLink } from "../domain/views/link.ts";
import type { FileRequest } from "../formats/index/status.ts";
import { asSeenHere, usualPaths } from "../formats/openclaw/state-paths.ts";
import { recorderStatusIn } from "../formats/watch/recorder-status.ts";
import { requireStateFolder } from "../formats/watch/state-folder.ts";
import { messageOf } from "../support/errors.ts";
import { connectWorker, type WorkerHandle } from "../support/rpc.ts";
import { RecorderChange, type RecorderAction, type RecorderPlan } from "../workflows/watch/installation.ts";
import { layersOf, removePayloads, spentPayloadsOf, type Layer } from "../workflows/watch/layers.ts";
import { startWatchWorker } from "../workflows/watch/start-worker.ts";
import type { Found, WatchWorker } from "../workflows/watch/watch-worker.ts";
import type { Preferences } from "./preferences.ts";

const POLL_MS = 250;
const LAYERS_MS = 2000;
/** A fault that hits every session at once is one piece of news. */
const QUIET_MS_PER_RULE = 60_000;

export interface WatchSummary {
  isOn: boolean;
  layers: Layer[];
  /** Where the gateway loaded each of its engines from, by id. */
  engines: Record<string, string>;
  problems: string[];
  /** The ids of the sessions in which a turn runs. */
  running: string[];
  /** Goes up whenever a session has changed. */
  changes: number;
  /** The errors that have come up since the list was last looked at. */
  unseenErrors: number;
}

export interface Notice {
  title: string;
  body: string;
  /** Where a click on it leads. */
  file: FileRequest;
  place: ViewLink;
}

interface Surroundings {
  home: string;
  preferences: Preferences;
  onChange(): void;
  notify(notice: Notice): void;
}

interface Running {
  stateDir: string;
  worker: WorkerHandle<WatchWorker>;
  stopping: AbortController;
  ended?: Promise<void>;
}

const UNWATCHED: Omit<WatchSummary, "isOn"> = {
  layers: [],
  engines: {},
  problems: [],
  running: [],
  changes: 0,
  unseenErrors: 0,
};

/** The window's watch of one OpenClaw. It goes on whatever is on show, and again after a restart. */
export class Watching {
  readonly #around: Surroundings;
  readonly #notifiedAt = new Map<string, number>();
  #running?: Running;
  #stateDir: string;
  #shownChange?: RecorderChange;
  #shownPayloads: string[] = [];
  #state: typeof UNWATCHED = UNWATCHED;

  constructor(around: Surroundings) {
    this.#around = around;
    const { watchedFolder } = around.preferences.values;
    this.#stateDir = watchedFolder ?? usualPaths()[0];
    if (watchedFolder !== undefined) this.#begin();
  }

  get summary(): WatchSummary {
    return { isOn: this.#running !== undefined, ...this.#state };
  }

  async start(stateDir: string): Promise<void> {
    if (this.#running?.stateDir === stateDir) return;
    const stopped = this.close();
    this.#stateDir = stateDir;
    this.#begin();
    await Promise.all([stopped, this.#around.preferences.update({ watchedFolder: this.#running && stateDir })]);
  }

  async stop(): Promise<void> {
    await Promise.all([this.close(), this.#around.preferences.update({ watchedFolder: undefined })]);
    this.#state = UNWATCHED;
    this.#around.onChange();
  }

  markSeen(): void {
    this.#update({ unseenErrors: 0 });
  }

  async planRecorder(action: RecorderAction): Promise<RecorderPlan> {
    this.#shownChange = await RecorderChange.of(this.#stateDir, action);
    return this.#shownChange.plan;
  }

  /** Makes the very change that was shown. */
  async changeRecorder(): Promise<void> {
    await this.#shownChange?.apply();
    this.#shownChange = undefined;
    await this.#refreshLayers();
  }

  async spentTrace(): Promise<{ files: number; bytes: number }> {
    const { paths, bytes } = await spentPayloadsOf(this.#stateDir);
    this.#shownPayloads = paths;
    return { files: paths.length, bytes };
  }

  clearTrace(): Promise<void> {
    return removePayloads(this.#shownPayloads.splice(0));
  }

  async #refreshLayers(): Promise<void> {
    const stateDir = this.#stateDir;
    const layers = await layersOf(stateDir);
    const engines = Object.entries(recorderStatusIn(stateDir)?.engines ?? {}).map(
      ([id, path]) => [id, asSeenHere(path, stateDir)] as const,
    );
    if (stateDir === this.#stateDir) this.#update({ layers, engines: Object.fromEntries(engines) });
  }

  /** Resolves once its private copies are gone. */
  async close(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    running?.stopping.abort();
    await running?.worker.api.interrupt().catch(() => undefined);
    await running?.ended;
  }

  #begin(): void {
    this.#state = UNWATCHED;
    try {
      requireStateFolder(this.#stateDir);
      const worker = connectWorker<WatchWorker>(startWatchWorker());
      const running: Running = (this.#running = { stateDir: this.#stateDir, worker, stopping: new AbortController() });
      running.ended = this.#follow(running);
    } catch (error) {
      this.#state = { ...UNWATCHED, problems: [messageOf(error)] };
    }
    queueMicrotask(this.#around.onChange);
  }

  async #follow(running: Running): Promise<void> {
    const { stateDir, worker, stopping } = running;
    try {
      await worker.api.start(stateDir, this.#around.home);
      for (let layersAt = 0; !stopping.signal.aborted;) {
        const { hasChanged, found, ...now } = await worker.api.poll();
        if (stopping.signal.aborted) break;
        for (const each of found) this.#announce(stateDir, each);
        this.#update({ ...now, changes: this.#state.changes + Number(hasChanged) });
        if (Date.now() - layersAt > LAYERS_MS)
          [layersAt] = [Date.now(), await this.#refreshLayers().catch(() => undefined)];
        await sleep(POLL_MS, undefined, { signal: stopping.signal }).catch(() => undefined);
      }
      await worker.api.close();
    } catch (error) {
      if (this.#running !== running) return;
      this.#running = undefined;
      this.#update({ problems: [`The watch has stopped: ${messageOf(error)}`] });
    } finally {
      await worker.stop();
    }
  }

  #announce(path: string, { session, finding }: Found): void {
    const { rule, severity, message, place, causedBy } = finding;
    const { notify, preferences } = this.#around;
    if (severity !== "error" || preferences.values.setup.mutedRules.includes(rule)) return;
    this.#update({ unseenErrors: this.#state.unseenErrors + 1 });
    if (causedBy || Date.now() - (this.#notifiedAt.get(rule) ?? 0) < QUIET_MS_PER_RULE) return;
    this.#notifiedAt.set(rule, Date.now());
    const file = { path, session: session.sessionId };
    notify({ title: `${rule} in ${session.key || session.agent}`, body: message, file, place });
  }

  #update(change: Partial<WatchSummary>): void {
    const state = { ...this.#state, ...change };
    if (isDeepStrictEqual(state, this.#state)) return;
    this.#state = state;
    this.#around.onChange();
  }
}
