import { existsSync, statSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import JSON5 from "json5";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { learnSecrets } from "../../formats/openclaw/config-secrets.ts";
import { placesIn, RECORDER_ID } from "../../formats/spool/records.ts";
import { usualPaths } from "../../formats/usual-folders.ts";
import { diffTexts, type Diff } from "../../support/diff.ts";
import { InputError } from "../../support/errors.ts";
import { resolvePath } from "../../support/files.ts";
import { ROOT, VERSION } from "../../support/installation.ts";
import { readJson5 } from "../../support/json-files.ts";
import { withAdded, withRemoved } from "../../support/json5-edits.ts";
import { mask } from "../../support/secrets.ts";

/** Without that right, OpenClaw would withhold the hooks that the recorder falls back to. */
const ENTRY = { enabled: true, hooks: { allowConversationAccess: true } };
const MAX_SHOWN_LINE = 200;
const CAP = { type: "number", exclusiveMinimum: 0 };
const PLUGIN_FILES = {
  "package.json": { name: RECORDER_ID, version: VERSION, type: "module", openclaw: { extensions: ["./index.js"] } },
  "openclaw.plugin.json": {
    id: RECORDER_ID,
    name: "Turnscope recorder",
    description: "Records each call to the context engine, for Turnscope to show.",
    activation: { onStartup: true },
    configSchema: { type: "object", additionalProperties: false, properties: { maxMegabytes: CAP, maxDays: CAP } },
  },
};

const names = z.array(z.string()).optional();
const configShape = z.looseObject({
  plugins: z
    .looseObject({
      enabled: z.boolean().optional(),
      allow: names,
      deny: names,
      load: z.looseObject({ paths: names }).optional(),
      entries: z.record(z.string(), z.unknown()).optional(),
    })
    .optional(),
});
type Config = z.infer<typeof configShape>;

export type RecorderAction = "install" | "uninstall";

export interface RecorderPlan {
  action: RecorderAction;
  configFile: string;
  pluginDir: string;
  /** Masked. It has no lines when the config is already as it should be. */
  diff: Diff;
}

function configFileOf(stateDir: string): string {
  const { OPENCLAW_CONFIG_PATH: named } = process.env;
  return named && stateDir === usualPaths()[0] ? resolvePath(named, ".") : join(stateDir, "openclaw.json");
}

const entryIn = ({ plugins }: Config): object | undefined => plugins?.entries?.[RECORDER_ID] as object | undefined;

export async function isInstalled(stateDir: string): Promise<boolean> {
  const config = await readJson5(configFileOf(stateDir), configShape).catch(() => undefined);
  return config !== undefined && entryIn(config) !== undefined;
}

/** Refuses a config in which the recorder would not load, or which an edit here would break. */
function requireInstallable(config: Config, configFile: string, pluginDir: string): void {
  const { plugins } = config;
  const refuse = (why: string): never => {
    throw new InputError(`${configFile} ${why}`);
  };
  if (plugins?.enabled === false) refuse("switches all plugins off, with plugins.enabled");
  if (plugins?.deny?.includes(RECORDER_ID)) refuse(`has ${RECORDER_ID} in plugins.deny`);
  if ({ enabled: true, ...entryIn(config) }.enabled === false)
    refuse(`switches ${RECORDER_ID} off; set its enabled to true`);
  if ([plugins ?? config, plugins?.load, plugins?.entries].some((part) => part && "$include" in part)) {
    refuse(
      `takes its plugins from another file, with $include. Set OPENCLAW_CONFIG_PATH to a file that has "plugins" itself, or add ${pluginDir} as the manual describes`,
    );
  }
}

export const nextStepAfter = ({ action, pluginDir }: RecorderPlan): string =>
  action === "install"
    ? "The recorder is installed. Restart the gateway to attach it."
    : `The recorder is uninstalled. Restart the gateway to detach it. What it recorded is still in ${dirname(pluginDir)}.`;

/** A change to an OpenClaw's config, worked out so that it can be shown before it is made. */
export class RecorderChange {
  readonly plan: RecorderPlan;
  readonly #before: string;
  readonly #after: string;

  static async of(stateDir: string, action: RecorderAction): Promise<RecorderChange> {
    const [configFile, { plugin: pluginDir }] = [configFileOf(stateDir), placesIn(stateDir)];
    const config = await readJson5(configFile, configShape);
    learnSecrets(config);
    // OpenClaw loads no plugin that another user owns.
    if (statSync(stateDir).uid !== (process.getuid?.() ?? 0))
      throw new InputError(`${stateDir} is another user's. Run this as the user that runs the gateway.`);
    const before = await readFile(configFile, "utf8");
    const [entry, path, allowed] = [
      ["plugins", "entries", RECORDER_ID],
      ["plugins", "load", "paths", pluginDir],
      ["plugins", "allow", RECORDER_ID],
    ];
    let after = before;
    if (action === "uninstall") after = [allowed, path, entry].reduce(withRemoved, before);
    else {
      requireInstallable(config, configFile, pluginDir);
      after = withAdded(withAdded(before, entry, ENTRY), path);
      // An empty list allows every plugin, and one with only ours would allow no other.
      if (config.plugins?.allow?.length) after = withAdded(after, allowed);
    }
    // A diff shows only the start of a long line, and the change may be anywhere in it.
    const isPacked = before.split("\n").some(({ length }) => length > MAX_SHOWN_LINE);
    const shown = (text: string): string => mask(isPacked ? JSON.stringify(JSON5.parse(text), undefined, 2) : text);
    const diff = diffTexts(shown(before), shown(after));
    return new RecorderChange({ action, configFile, pluginDir, diff }, before, after);
  }

  private constructor(plan: RecorderPlan, before: string, after: string) {
    this.plan = plan;
    this.#before = before;
    this.#after = after;
  }

  /** The config never names a plugin that is not there. What was recorded stays. */
  async apply(program = join(ROOT, "out", "main", "recorder.js")): Promise<void> {
    const { action, configFile, pluginDir } = this.plan;
    if ((await readFile(configFile, "utf8")) !== this.#before)
      throw new InputError(`${configFile} has changed meanwhile, so nothing was written. Try again.`);
    if (action === "install") {
      await mkdir(pluginDir, { recursive: true, mode: 0o700 });
      await writeFileAtomic(join(pluginDir, "index.js"), await readFile(program), { mode: 0o600 });
      for (const [name, content] of Object.entries(PLUGIN_FILES))
        await writeFile(join(pluginDir, name), JSON.stringify(content, undefined, 2), { mode: 0o600 });
    }
    if (this.#after !== this.#before) await writeFileAtomic(configFile, this.#after);
    if (action === "uninstall" && existsSync(pluginDir)) await rm(pluginDir, { recursive: true });
  }
}
