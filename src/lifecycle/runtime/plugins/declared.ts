import { isAbsolute } from "node:path";
import type { Setup } from "../../domain/settings/setup.ts";
import { readPluginSource, type PluginSource } from "../../formats/plugin/source.ts";
import { InputError, messageOf, toErrorData } from "../../support/errors.ts";
import { resolvePluginConfig } from "./config.ts";

/** A plugin that a set-up names, whether or not it can run. */
export interface DeclaredPlugin {
  path: string;
  isEngine: boolean;
  /** Absent when it is gone, or its manifest cannot be read. */
  source?: PluginSource;
  /** Why it does not run. */
  failure?: unknown;
}

/** Reads the manifests of the plugins that a set-up has switched on. None of their code runs. */
export async function declaredPlugins({ engine, pluginPaths, plugins }: Setup): Promise<DeclaredPlugin[]> {
  const declared: DeclaredPlugin[] = [];
  for (const path of new Set(isAbsolute(engine) ? [...pluginPaths, engine] : pluginPaths)) {
    try {
      const source = await readPluginSource(path);
      if (path === engine || plugins[source.id]?.enabled !== false)
        declared.push({ path, source, isEngine: path === engine || source.id === engine });
    } catch (failure) {
      declared.push({ path, failure, isEngine: path === engine });
    }
  }
  return declared;
}

/** The same, with each config checked against its manifest. */
export async function checkedPlugins(setup: Setup): Promise<DeclaredPlugin[]> {
  return (await declaredPlugins(setup)).map((plugin) => {
    try {
      if (plugin.source) resolvePluginConfig(plugin.source, setup.plugins[plugin.source.id]?.config);
      return plugin;
    } catch (failure) {
      return { ...plugin, failure };
    }
  });
}

export function describeFailure(failure: unknown): string {
  if (failure instanceof InputError) return failure.message;
  const { source } = toErrorData(failure);
  return `The plugin did not load: ${messageOf(failure)}${source ? ` (${source.file}:${source.line})` : ""}`;
}

/** Throws the failure of the first plugin that has one. */
export function requireSound(plugins: DeclaredPlugin[]): void {
  const failure = plugins.find((plugin) => plugin.failure)?.failure;
  if (failure) throw failure instanceof InputError ? failure : new InputError(describeFailure(failure));
}
