import { dirname, isAbsolute, join } from "node:path";
import type { ContextEngine } from "../../domain/engine/contract.ts";
import { pluginFolderOf, type PluginSource } from "../../formats/plugin/source.ts";
import { InputError } from "../../support/errors.ts";
import { mask } from "../../support/secrets.ts";
import { digest } from "../../support/values.ts";
import { BUILTIN_ENGINES } from "../engines/index.ts";
import { createLegacyEngine } from "../engines/legacy.ts";
import type { EngineServices } from "../engines/services.ts";
import { checkedPlugins, declaredPlugins, describeFailure, type DeclaredPlugin } from "./declared.ts";
import { pluginEngine } from "./plugin-engine.ts";
import { Plugin, type PluginServices } from "./plugin.ts";
import { SourceWatcher } from "./source-watcher.ts";

export interface LoaderServices extends PluginServices {
  onSourceSaved(): void;
}

export interface PluginStatus extends Pick<DeclaredPlugin, "path" | "isEngine"> {
  id?: string;
  /** Why it does not run. */
  problem?: string;
  inspectorUrl?: string;
  /** The source was saved, and the plugin reloads once the running job has ended. */
  stale: boolean;
}

interface Loaded {
  plugin: Plugin;
  /** A change to any of what went into this means a new process. */
  fingerprint: string;
}

/** Keeps the running plugins, and the engine, in line with a session's set-up. */
export class PluginLoader {
  engine: ContextEngine;
  /** The plugin that was asked for `engine`. */
  owner?: Plugin;
  /** As they were last found. */
  declared: DeclaredPlugin[] = [];
  readonly #services: LoaderServices;
  readonly #loaded = new Map<string, Loaded>();
  readonly #watcher?: SourceWatcher;
  #working: Plugin[] = [];

  constructor(services: LoaderServices) {
    const { shared, store, recorder } = services;
    this.#services = services;
    this.engine = this.legacy();
    if (!shared.frontEnd.watchPlugins || store.state.disposable) return;
    this.#watcher = new SourceWatcher({
      ownData: [dirname(store.dir), shared.codexHome, shared.cacheDir],
      onSaved: (folder) => {
        for (const { plugin } of this.#loaded.values()) plugin.stale ||= plugin.source.root === folder;
      },
      onSettled: () => services.onSourceSaved(),
      onWarning: (message) => recorder.log({ level: "warn", message }),
    });
  }

  legacy(): ContextEngine {
    return createLegacyEngine(this.#engineServices("legacy"));
  }

  /** The plugins that loaded. */
  get plugins(): Plugin[] {
    return this.#working;
  }

  get statuses(): PluginStatus[] {
    return this.declared.map(({ path, isEngine, source, failure }) => {
      const plugin = source && this.#loaded.get(source.id)?.plugin;
      const problem = failure ? mask(describeFailure(failure)) : undefined;
      const inspectorUrl = failure ? undefined : plugin?.registration.inspectorUrl;
      return { path, isEngine, id: source?.id, problem, inspectorUrl, stale: plugin?.stale ?? false };
    });
  }

  /** For a front end that watches plugins: finds what is wrong with them, as far as that shows without running any. */
  async survey(): Promise<void> {
    if (!this.#watcher) return;
    this.declared = await checkedPlugins(this.#services.store.setup);
    await this.#watch(this.declared);
  }

  /** Loads what it can, with `legacy` standing in for an engine that it cannot. `declared` then has the failures. */
  async sync(signal: AbortSignal, { withEngine = true } = {}): Promise<void> {
    const declared = await declaredPlugins(this.#services.store.setup);
    for (const { path, failure } of declared) if (failure) this.#recordFailure(path, failure);
    await this.#watch(declared);
    await this.#replaceChanged(new Map(declared.flatMap(({ source }) => (source ? [[source.id, source]] : []))));

    const working: Plugin[] = [];
    for (const [id, { plugin }] of this.#loaded) {
      plugin.follow(signal);
      try {
        await plugin.start();
        working.push(plugin);
      } catch (failure) {
        for (const each of declared) if (each.source?.id === id) each.failure = failure;
      }
    }
    this.#working = working;
    if (withEngine) await this.#takeEngine(declared);
    this.declared = declared;
  }

  async close(): Promise<void> {
    await this.#watcher?.close();
    await Promise.all([...this.#loaded.keys()].map((id) => this.#unload(id, "shutdown")));
  }

  async #takeEngine(declared: DeclaredPlugin[]): Promise<void> {
    const { engine: name } = this.#services.store.setup;
    const own = declared.findLast(({ isEngine }) => isEngine);
    [this.engine, this.owner] = [this.legacy(), undefined];
    if (own?.failure) return;
    try {
      this.engine = (await this.#findEngine(name, own?.source)) ?? this.engine;
    } catch (failure) {
      // An id that nobody registered may be that of a plugin which did not get so far.
      const suspect = own || this.owner || isAbsolute(name) ? undefined : declared.find((each) => each.failure);
      if (suspect) return void (suspect.isEngine = true);
      this.#recordFailure(name, failure);
      if (own) own.failure = failure;
      else declared.push({ path: name, isEngine: true, failure });
    }
  }

  #recordFailure(entry: string, failure: unknown): void {
    this.#services.recorder.begin("load-plugin", { id: entry, entry }).fail(failure);
  }

  async #watch(declared: DeclaredPlugin[]): Promise<void> {
    await this.#watcher?.watch(declared.map(({ path }) => pluginFolderOf(path)));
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
      this.#loaded.set(id, { plugin, fingerprint: fingerprintOf(id) });
    }
  }

  async #unload(id: string, reason: "shutdown" | "restart"): Promise<void> {
    const loaded = this.#loaded.get(id);
    this.#loaded.delete(id);
    await loaded?.plugin.stop(reason);
  }

  #engineServices(id: string): EngineServices {
    const { store } = this.#services;
    return {
      stateDir: join(store.enginesDir, id),
      transcript: () => store.mirror.messages(),
      compactionSeconds: () => store.setup.compactionTimeoutSeconds,
      delegateCompactionToRuntime: () => this.#services.delegateCompaction(),
    };
  }
}
