import JSON5 from "json5";
import type { Action } from "../../analysis/views/actions.ts";
import type { ContextSettings, Setup } from "../../domain/settings/setup.ts";
import { parseCommand } from "../../domain/turn/commands.ts";
import { changedKeys } from "../../runtime/session/setup-history.ts";

// The commands that change a set-up. Each turn records the set-up that it ran under, so a repeat does without them.

export type Switched = Pick<Setup, "engine" | "runtime" | "provider" | "model">;

export const isEngineSwitch = (text: string): boolean => parseCommand(text)?.name === "engine";

export const isSwitch = (text: string): boolean =>
  ["engine", "model", "runtime", "settings"].includes(parseCommand(text)?.name ?? "");

/** A repeat starts with the pins that the session ended with, so `/pin` would only bring back those that were removed. */
export const isRepeated = ({ text, changed }: Action): boolean =>
  !changed && !isSwitch(text) && parseCommand(text)?.name !== "pin";

export const modelReferenceOf = ({ provider, model }: Switched): string => (provider ? `${provider}/${model}` : model);

/** What to type to get from one set-up to another. */
export function switchesBetween(from: Switched, to: Switched): string[] {
  const keepsProvider = from.provider === to.provider;
  return [
    ...(from.engine === to.engine ? [] : [`/engine ${to.engine}`]),
    ...(keepsProvider && from.model === to.model ? [] : [`/model ${keepsProvider ? to.model : modelReferenceOf(to)}`]),
    ...(from.runtime === to.runtime ? [] : [`/runtime ${to.runtime}`]),
  ];
}

/** Likewise for the settings. `to` has the entries of only the plugins that are in use. */
export function settingsBetween(from: ContextSettings, to: ContextSettings): string[] {
  const plugins = changedKeys(from.plugins, { ...from.plugins, ...to.plugins }).map((id) => [id, to.plugins[id]]);
  const change = [
    ...changedKeys(from, { ...to, plugins: from.plugins }).map((key) => [key, to[key] ?? null]),
    ...(plugins.length > 0 ? [["plugins", Object.fromEntries(plugins)]] : []),
  ];
  return change.length > 0 ? [`/settings ${JSON5.stringify(Object.fromEntries(change))}`] : [];
}
