import type { Setup } from "../../domain/settings/setup.ts";
import { parseCommand } from "../../domain/turn/commands.ts";

// The commands that change a set-up. Each turn records the set-up that it ran under, so a repeat does without them.

type Switched = Pick<Setup, "engine" | "runtime" | "provider" | "model">;

export const isEngineSwitch = (text: string): boolean => parseCommand(text)?.name === "engine";

export const isSwitch = (text: string): boolean =>
  ["engine", "model", "runtime"].includes(parseCommand(text)?.name ?? "");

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
