import JSON5 from "json5";
import { settingName } from "../../domain/settings/names.ts";
import { contextSettingsOf, type ContextSettings, type Setup } from "../../domain/settings/setup.ts";
import { splitSecrets } from "../../formats/plugin/secrets.ts";
import { manifestsOf } from "../../formats/plugin/source.ts";
import { addSecret } from "../../support/secrets.ts";
import { isRecord, stableJson } from "../../support/values.ts";

// What a session's history keeps of its set-up. No secret is in any of it.

export const CHANGE_SETTINGS = "Change settings";

export function changedKeys<T extends object>(before: T, after: T): (keyof T & string)[] {
  const keys = Object.keys({ ...before, ...after }) as (keyof T & string)[];
  return keys.filter((key) => stableJson(before[key]) !== stableJson(after[key]));
}

/** The entries of the plugins that `setup` uses, with their secrets masked. One that is off needs no config. */
export async function shownPlugins(setup: Setup, engines = [setup.engine]): Promise<Setup["plugins"]> {
  const entries: Setup["plugins"] = {};
  for (const [id, manifest] of await manifestsOf(setup, engines)) {
    const settings = setup.plugins[id] ?? {};
    const { shown, secrets } = splitSecrets(settings.config, manifest);
    for (const secret of secrets) addSecret(secret);
    const isOff = settings.enabled === false && !manifest.isEngine;
    entries[id] = isOff ? { enabled: false } : { ...settings, ...(shown && { config: shown }) };
  }
  return entries;
}

export async function shownSettings(setup: Setup): Promise<ContextSettings> {
  return { ...contextSettingsOf(setup), plugins: await shownPlugins(setup) };
}

export const describeSettings = async (setup: Setup): Promise<string> =>
  JSON5.stringify(await shownSettings(setup), { quote: '"' });

const show = (value: unknown): string =>
  value === undefined ? "not set" : typeof value === "string" ? value : JSON.stringify(value);

const line = (name: string, before: unknown, after: unknown): string =>
  show(before) === show(after) ? `${name}: changed` : `${name}: ${show(before)} → ${show(after)}`;

async function describePlugins(before: Setup, after: Setup): Promise<string[]> {
  const [was, is] = [await shownPlugins({ ...after, plugins: before.plugins }), await shownPlugins(after)];
  return changedKeys(before.plugins, after.plugins).flatMap((id) => {
    const keys = changedKeys(before.plugins[id]?.config ?? {}, after.plugins[id]?.config ?? {});
    if (keys.length === 0) return [line(`Plugin ${id}`, was[id]?.enabled, is[id]?.enabled)];
    return keys.map((key) => line(`${key} of ${id}`, was[id]?.config?.[key], is[id]?.config?.[key]));
  });
}

/** A line for each setting. Those that are whole configs may hold credentials, and are only named. */
export async function describeChange(before: Setup, after: Setup, keys: (keyof Setup)[]): Promise<string> {
  const lines = keys
    .filter((key) => key !== "plugins")
    .map((key) =>
      isRecord(after[key]) ? `${settingName(key)}: changed` : line(settingName(key), before[key], after[key]),
    );
  return [...lines, ...(await describePlugins(before, after))].join("\n");
}

/** For a change that has yet to be made. */
export function labelOfChange(setup: Setup, change: Partial<Setup>): string {
  const named = changedKeys(setup, { ...setup, ...change }).map((key) =>
    typeof change[key] === "object" ? settingName(key) : `${settingName(key)} → ${show(change[key])}`,
  );
  return named.length > 0 ? `${CHANGE_SETTINGS}: ${named.join(", ")}` : CHANGE_SETTINGS;
}
