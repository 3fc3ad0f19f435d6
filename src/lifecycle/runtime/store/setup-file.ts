import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { z } from "zod";
import { setupShape, type Setup } from "../../domain/settings/setup.ts";
import { splitSecrets } from "../../formats/plugin/secrets.ts";
import { manifestsOf } from "../../formats/plugin/source.ts";
import { MASK } from "../../support/credentials.ts";
import { readVersioned, writeVersioned } from "../../support/json-files.ts";
import { addSecret, knownSecrets, masked } from "../../support/secrets.ts";
import { stableJson } from "../../support/values.ts";

// A file that holds a set-up shows its configs masked. They are whole in a private file beside it.

const PRIVATE_VERSION = 1;
const OWNER_ONLY = 0o600;
const ALL_SENSITIVE = { uiHints: { "*": { sensitive: true } } };

const privateShape = setupShape.pick({ plugins: true, codexConfig: true }).extend({
  /** These stay masked after their plugin, and its manifest, have left the set-up. */
  secrets: z.array(z.string()),
});
type Configs = Pick<Setup, "plugins" | "codexConfig">;

const privateFileOf = (file: string): string => file.replace(/\.json$/, ".secrets.json");
const hasMasks = ({ plugins, codexConfig }: Configs): boolean => stableJson([plugins, codexConfig]).includes(MASK);

export const hasConfigs = ({ plugins, codexConfig }: Configs): boolean =>
  Object.keys({ ...plugins, ...codexConfig }).length > 0;

/** Gives what was read from `file` its configs back. Without the private file, the masks stay for the user to fill in. */
export function withSecrets<T extends { setup: Setup }>(file: string, stored: T): T {
  if (!hasMasks(stored.setup) || !existsSync(privateFileOf(file))) return stored;
  const { secrets, ...configs } = readVersioned(privateFileOf(file), PRIVATE_VERSION, privateShape, "JSON");
  for (const secret of secrets) addSecret(secret);
  return { ...stored, setup: { ...stored.setup, ...configs } };
}

/** The private file is there before anything needs it, and goes only when nothing does. */
export async function writeWithoutSecrets(file: string, version: number, value: { setup: Setup }): Promise<void> {
  const { plugins, codexConfig } = value.setup;
  const shown = await maskedConfigs(value.setup);
  if (hasMasks(shown)) {
    const json = JSON.stringify([plugins, codexConfig]);
    const secrets = knownSecrets().filter((secret) => json.includes(JSON.stringify(secret).slice(1, -1)));
    await writeVersioned(privateFileOf(file), PRIVATE_VERSION, { plugins, codexConfig, secrets }, OWNER_ONLY);
  }
  await writeVersioned(file, version, { ...value, setup: { ...value.setup, ...shown } });
  if (!hasMasks(shown)) await rm(privateFileOf(file), { force: true });
}

/** Also makes their secrets known. With no manifest to tell, any of a plugin's values may be one. */
async function maskedConfigs(setup: Setup): Promise<Configs> {
  const manifests = Object.keys(setup.plugins).length > 0 ? await manifestsOf(setup, [setup.engine]) : undefined;
  const codex = splitSecrets(setup.codexConfig);
  for (const secret of codex.secrets) addSecret(secret);
  const plugins: Setup["plugins"] = {};
  for (const [id, settings] of Object.entries(setup.plugins)) {
    const manifest = manifests?.get(id);
    for (const secret of splitSecrets(settings.config, manifest).secrets) addSecret(secret);
    const { shown } = splitSecrets(settings.config, manifest ?? ALL_SENSITIVE);
    plugins[id] = { ...settings, config: shown && masked(shown) };
  }
  return { plugins, codexConfig: masked(codex.shown) };
}
