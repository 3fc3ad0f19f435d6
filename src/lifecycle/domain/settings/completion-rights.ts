import type { LlmRequest } from "../engine/contract.ts";
import type { PluginSettings } from "./setup.ts";

export const NOT_AUTHORIZED = "LLM_COMPLETION_NOT_AUTHORIZED";

/** Engines tell these apart by name and code. */
export const completionError = (code: string, message: string): Error =>
  Object.assign(new Error(message), { name: "LlmCompleteError", code });

const allows = (list: string[] | undefined, reference: string): boolean =>
  !list || list.some((entry) => ["*", reference.toLowerCase()].includes(entry.trim().toLowerCase()));

/** OpenClaw's rule for which models a plugin may use. `reference` is what the request comes to, as `provider/model`. */
export function requireModelRights(
  { model }: LlmRequest,
  reference: string,
  { id, rights = {} }: { id: string; rights?: PluginSettings["llm"] },
): void {
  const refuse = (fix: string): Error =>
    completionError(NOT_AUTHORIZED, `llm.complete may not use ${reference}: ${fix}`);
  const key = `plugins.entries.${id}.llm`;
  if (!allows(rights.allowedCompletionModels, reference)) throw refuse(`add it to ${key}.allowedCompletionModels`);
  if (!model?.trim()) return;
  if (!rights.allowModelOverride) throw refuse(`to name a model, set ${key}.allowModelOverride`);
  if (!allows(rights.allowedModels, reference)) throw refuse(`add it to ${key}.allowedModels`);
}
