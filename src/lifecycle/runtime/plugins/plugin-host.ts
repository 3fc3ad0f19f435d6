import type { PluginSource } from "../../formats/plugin/source.ts";
import type { ProcessOptions, RunningPlugin } from "./process.ts";

/** What a front end has to say about plugins. */
export interface PluginPolicy {
  /** Asked before a plugin's code runs. Without it, naming a plugin counts as consent. */
  confirmPlugin?(plugin: PluginSource): Promise<boolean>;
  /** Whether saving a plugin's source reloads it. */
  watchPlugins?: boolean;
  /** Runs a plugin somewhere else than in a process of its own. */
  hostPlugin?(options: ProcessOptions): RunningPlugin;
}

/** What the plugins of all sessions share. */
export interface PluginHost {
  codexHome: string;
  cacheDir: string;
  frontEnd: PluginPolicy;
}
