import { isSecretName, MASK } from "../../support/credentials.ts";
import type { PluginSource } from "./source.ts";

// Nothing here needs Node, so that the window's form hides what the files mask.

type Hinted = Pick<PluginSource, "uiHints">;

/** `*` stands for any key, and `[]` for any item of a list. */
const stepsOf = (hint: string): string[] => hint.replaceAll("[]", ".*").split(".");

/** As far as both go. */
const agree = (steps: string[], path: string[]): boolean =>
  steps.slice(0, path.length).every((step, at) => step === "*" || step === path[at]);

/** A hint covers all that is under it. */
const covers = (hint: string, path: string[]): boolean =>
  stepsOf(hint).length <= path.length && agree(stepsOf(hint), path);

/** Sorts out what is named like a credential, and what the manifest calls sensitive. */
export function splitSecrets<T>(config: T, { uiHints = {} }: Hinted = {}): { shown: T; secrets: string[] } {
  const sensitive = Object.keys(uiHints).filter((hint) => uiHints[hint]?.sensitive);
  const secrets: string[] = [];
  const visit = (value: unknown, path: string[], name: string): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, String(index)], name));
    if (typeof value === "object" && value !== null)
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, [...path, key], key)]));
    if ((typeof value !== "string" && typeof value !== "number") || value === "") return value;
    const isNamed = typeof value === "string" && isSecretName(name);
    if (!isNamed && !sensitive.some((hint) => covers(hint, path))) return value;
    secrets.push(String(value));
    return MASK;
  };
  return { shown: visit(config, [], "") as T, secrets };
}

/** Whether the setting at `path` is sensitive, or the manifest says that something in it is. */
export function mayHoldSecret(path: string[], { uiHints = {} }: Hinted): boolean {
  const sensitive = Object.keys(uiHints).filter((hint) => uiHints[hint]?.sensitive);
  return sensitive.some((hint) => agree(stepsOf(hint), path));
}

/** Where a config has a mask in place of a secret. */
export function masksIn(value: unknown, path: string[] = []): string[] {
  if (typeof value === "string") return value.includes(MASK) ? [path.join(".")] : [];
  return Object.entries(value ?? {}).flatMap(([key, item]) => masksIn(item, [...path, key]));
}

/** Gives each masked value of `shown` what `whole` has in its place. */
export function withSecretsOf<T>(whole: unknown, shown: T): T {
  if (typeof shown === "string") return shown.includes(MASK) ? ((whole ?? shown) as T) : shown;
  if (typeof shown !== "object" || shown === null) return shown;
  const filled = Object.entries(shown).map(([key, item]): [string, unknown] => [
    key,
    withSecretsOf(Reflect.get(Object(whole), key), item),
  ]);
  return (Array.isArray(shown) ? filled.map(([, item]) => item) : Object.fromEntries(filled)) as T;
}
