import { isAbsolute } from "node:path";
import type { Setup } from "../../domain/settings/setup.ts";
import { isSecretName, MASK } from "../../support/credentials.ts";
import { isRecord } from "../../support/values.ts";
import { readPluginSource, type PluginSource } from "./source.ts";

type Hinted = Pick<PluginSource, "uiHints">;

/** A hint covers all that is under it. `*` stands for any key, and `[]` for any item of a list. */
function covers(hint: string, path: string[]): boolean {
  const steps = hint.replaceAll("[]", ".*").split(".");
  return steps.length <= path.length && steps.every((step, at) => step === "*" || step === path[at]);
}

/** Sorts out what is named like a credential, and what the manifest calls sensitive. */
export function splitSecrets<T>(config: T, { uiHints = {} }: Hinted = {}): { shown: T; secrets: string[] } {
  const sensitive = Object.keys(uiHints).filter((hint) => uiHints[hint]?.sensitive);
  const secrets: string[] = [];
  const visit = (value: unknown, path: string[], name: string): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, String(index)], name));
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, [...path, key], key)]));
    if ((typeof value !== "string" && typeof value !== "number") || value === "") return value;
    const isNamed = typeof value === "string" && isSecretName(name);
    if (!isNamed && !sensitive.some((hint) => covers(hint, path))) return value;
    secrets.push(String(value));
    return MASK;
  };
  return { shown: visit(config, [], "") as T, secrets };
}

/** By id, the manifests that can be read among a set-up's plugins and any further engines. Nothing is run. */
export async function manifestsOf(
  { pluginPaths }: Pick<Setup, "pluginPaths">,
  engines: string[],
): Promise<Map<string, PluginSource & { isEngine: boolean }>> {
  const manifests = new Map<string, PluginSource & { isEngine: boolean }>();
  for (const path of new Set([...pluginPaths, ...engines.filter((engine) => isAbsolute(engine))])) {
    const source = await readPluginSource(path).catch(() => undefined);
    if (source) manifests.set(source.id, { ...source, isEngine: engines.includes(path) });
  }
  return manifests;
}
