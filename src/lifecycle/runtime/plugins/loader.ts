import { dirname, isAbsolute, join, relative } from "node:path";
import type { FSWatcher } from "chokidar";
import type { ContextEngine } from "../../domain/engine/contract.ts";
import { readPluginSource, type PluginSource } from "../../formats/plugin/source.ts";
import { InputError } from "../../support/errors.ts";
import { isInside } from "../../support/files.ts";
import { digest } from "../../support/values.ts";
import { BUILTIN_ENGINES } from "../engines/index.ts";
import { createLegacyEngine } from "../engines/legacy.ts";
import type { EngineServices } from "../engines/services.ts";
import { pluginEngine } from "./plugin-engine.ts";
import { Plugin, type PluginServices } from "./plugin.ts";

/** Editors save in several writes. */
const SAVE_SETTLE_MS = 150;
const WATCH_DEPTH = 6;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|json)$/;

export interface LoaderServices extends PluginServices {
  onSourceSaved(): void;
}

interface Loaded {
  plugin: Plugin;
  /** A change to any of what went into this means a new process. */
  fingerprint: string;
  watcher?: FSWatcher;
}

/** Keeps the running plugins, and the engine, in line with a session's set-up. */
export class PluginLoader {
  engine: ContextEngine;
  /** The plugin that was asked for `engine`. */
  owner?: Plugin;
  readonly #services: LoaderServices;
  readonly #loaded = new Map<string, Loaded>();
  #working: Plugin[] = [];
  #settling?: NodeJS.Timeout;

  constructor(services: LoaderServices) {
    this.#services = services;
    this.engine = this.legacy();
  }

  legacy(): ContextEngine {
    return createLegacyEngine(this.#engineServices("legacy"));
  }

  /** The plugins that loaded. */
  get plugins(): Plugin[] {
    return this.#working;
  }

  /** Loads what it can, with `legacy` standing in for an engine that it cannot, and returns the failures. */
  async sync(signal: AbortSignal, { withEngine = true } = {}): Promise<unknown[]> {
    const { store, recorder } = this.#services;
    const { engine: name, pluginPaths, plugins: settings } = store.setup;
    const failures: unknown[] = [];
    const recordFailure = (entry: string, error: unknown): void => {
      recorder.begin("load-plugin", { id: entry, entry }).fail(error);
      failures.push(error);
    };

    const sources = new Map<string, PluginSource>();
    let chosen: PluginSource | undefined;
    for (const path of isAbsolute(name) ? [...pluginPaths, name] : pluginPaths) {
      const source = await readPluginSource(path).catch((error: unknown) => recordFailure(path, error));
      if (source && path === name) chosen = source;
      if (source && (source === chosen || settings[source.id]?.enabled !== false)) sources.set(source.id, source);
    }
    await this.#replaceChanged(sources);

    const working: Plugin[] = [];
    for (const { plugin } of this.#loaded.values()) {
      plugin.follow(signal);
      await plugin.start().then(
        () => working.push(plugin),
        (error: unknown) => failures.push(error),
      );
    }
    this.#working = working;
    if (!withEngine) return failures;

    [this.engine, this.owner] = [this.legacy(), undefined];
    try {
      this.engine = (await this.#findEngine(name, chosen)) ?? this.engine;
    } catch (error) {
      if (failures.length === 0) recordFailure(name, error);
    }
    return failures;
  }

  async close(): Promise<void> {
    clearTimeout(this.#settling);
    await Promise.all([...this.#loaded.keys()].map((id) => this.#unload(id, "shutdown")));
  }

  /** Undefined for a plugin that has hooks or tools but no engine. */
  async #findEngine(name: string, chosen?: PluginSource): Promise<ContextEngine | undefined> {
    const builtin = BUILTIN_ENGINES.get(name);
    if (builtin) return builtin(this.#engineServices(name));
    const registrar = this.#working.find(({ registration }) => registration.engineIds.includes(name));
    if (registrar) return pluginEngine((this.owner = registrar), name);

    const plugin = this.#working.find(({ source }) => source.id === (chosen?.id ?? name));
    if (!plugin) {
      const known = [...BUILTIN_ENGINES.keys(), ...this.#working.flatMap(({ registration }) => registration.engineIds)];
      throw new InputError(
        `There is no engine "${name}". Choose ${known.join(", ")}, or give a plugin's folder or entry file.`,
      );
    }
    const { engineIds } = plugin.registration;
    const engineId = engineIds.includes(plugin.source.id) ? plugin.source.id : engineIds[0];
    return engineId === undefined ? undefined : pluginEngine((this.owner = plugin), engineId);
  }

  async #replaceChanged(sources: Map<string, PluginSource>): Promise<void> {
    const { plugins: settings, inspectPlugins, workspace, providers } = this.#services.store.setup;
    const fingerprintOf = (id: string): string =>
      digest([sources.get(id), settings[id], inspectPlugins, workspace, providers]);
    for (const [id, { plugin, fingerprint }] of this.#loaded) {
      if (plugin.stale || fingerprint !== fingerprintOf(id))
        await this.#unload(id, sources.has(id) ? "restart" : "shutdown");
    }
    for (const [id, source] of sources) {
      if (this.#loaded.has(id)) continue;
      const plugin = new Plugin(source, settings[id] ?? {}, this.#services);
      this.#loaded.set(id, { plugin, fingerprint: fingerprintOf(id), watcher: await this.#watch(plugin) });
    }
  }

  async #unload(id: string, reason: "shutdown" | "restart"): Promise<void> {
    const loaded = this.#loaded.get(id);
    this.#loaded.delete(id);
    await loaded?.watcher?.close();
    await loaded?.plugin.stop(reason);
  }

  async #watch(plugin: Plugin): Promise<FSWatcher | undefined> {
    const { shared, store, recorder } = this.#services;
    if (!shared.frontEnd.watchPlugins) return undefined;
    const { watch } = await import("chokidar");
    const { root } = plugin.source;
    // Turnscope's data may lie inside the plugin's folder, and writing it is no reason to reload.
    const ownData = [dirname(store.dir), shared.codexHome, shared.cacheDir].filter((dir) => isInside(root, dir));
    const ignored = (path: string, stats?: { isFile(): boolean }): boolean =>
      /(?:^|[\\/])(?:node_modules|\.\w)/.test(relative(root, path)) ||
      ownData.some((dir) => isInside(dir, path)) ||
      (stats?.isFile() === true && !SOURCE_FILE.test(path));
    return watch(root, { ignored, ignoreInitial: true, depth: WATCH_DEPTH })
      .on("error", (error) => recorder.log({ level: "warn", message: `Could not watch ${root}: ${String(error)}` }))
      .on("all", () => {
        plugin.stale = true;
        clearTimeout(this.#settling);
        this.#settling = setTimeout(() => this.#services.onSourceSaved(), SAVE_SETTLE_MS);
      });
  }

  #engineServices(id: string): EngineServices {
    const { store, engineHost } = this.#services;
    return {
      stateDir: join(store.enginesDir, id),
      history: () => engineHost.history(),
      delegateCompactionToRuntime: () => this.#services.delegateCompaction(),
    };
  }
}
