import { existsSync, statSync } from "node:fs";
import { lchown, mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { configFileOf } from "../../formats/openclaw/state-paths.ts";
import { placesIn, RECORDER_EDITION, RECORDER_ID } from "../../formats/spool/records.ts";
import type { Diff } from "../../support/diff.ts";
import { InputError } from "../../support/errors.ts";
import { ROOT, VERSION } from "../../support/installation.ts";
import { readJson5, readVersioned } from "../../support/json-files.ts";
import {
  configShape,
  formerPathsIn,
  formerPluginDirIn,
  USUALLY_ADDED,
  withoutRecorder,
  withRecorder,
  type Added,
  type Config,
} from "./config-edits.ts";
import { ConfigFileEdit } from "./config-file-edit.ts";

const ADDED_FILE = "added.json";
const ADDED_VERSION = 1;
const CAP = { type: "number", exclusiveMinimum: 0 };
const PLUGIN_FILES = {
  "package.json": {
    name: RECORDER_ID,
    version: VERSION,
    type: "module",
    edition: RECORDER_EDITION,
    openclaw: { extensions: ["./index.js"] },
  },
  "openclaw.plugin.json": {
    id: RECORDER_ID,
    name: "Turnscope recorder",
    description: "Records each call to the context engine, for Turnscope to show.",
    activation: { onStartup: true },
    configSchema: { type: "object", additionalProperties: false, properties: { maxMegabytes: CAP, maxDays: CAP } },
  },
};

export type RecorderAction = "install" | "uninstall";

export interface RecorderPlan {
  action: RecorderAction;
  stateDir: string;
  configFile: string;
  pluginDir: string;
  /** Masked. It has no lines when the config is already as it should be. */
  diff: Diff;
}

/** What the installs so far added, if there were any. */
function addedEarlier(pluginDir: string): Added | undefined {
  const file = join(pluginDir, ADDED_FILE);
  if (existsSync(file)) return readVersioned(file, ADDED_VERSION, z.object({ added: z.array(z.string()) })).added;
  return existsSync(pluginDir) ? USUALLY_ADDED : undefined;
}

const entryIn = ({ plugins }: Config): object | undefined => plugins?.entries?.[RECORDER_ID] as object | undefined;

async function isInFormerPlace(stateDir: string): Promise<boolean> {
  const config = await readJson5(configFileOf(stateDir), configShape).catch(() => undefined);
  return config !== undefined && formerPathsIn(config).length > 0;
}

export const isInstalled = async (stateDir: string): Promise<boolean> =>
  existsSync(placesIn(stateDir).plugin) || isInFormerPlace(stateDir);

/** Whether the recorder that is there is an earlier release's, which records less. */
export async function isOutdated(stateDir: string): Promise<boolean> {
  const dir = (await isInFormerPlace(stateDir)) ? formerPluginDirIn(stateDir) : placesIn(stateDir).plugin;
  const shape = z.object({ edition: z.int().default(1) });
  const installed = await readJson5(join(dir, "package.json"), shape).catch(() => undefined);
  return installed !== undefined && installed.edition < RECORDER_EDITION;
}

/** Refuses a config in which the recorder would not load, or which an edit here would break. */
function requireInstallable(config: Config, configFile: string): void {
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
      `takes its plugins from another file, with $include. Set OPENCLAW_CONFIG_PATH to a file that has "plugins" itself, or add the recorder as the manual describes`,
    );
  }
}

export const nextStepAfter = ({ action, stateDir }: RecorderPlan): string =>
  action === "install"
    ? "The recorder is installed. Restart the gateway to attach it."
    : `The recorder is uninstalled. Restart the gateway to detach it. What it recorded is still in ${dirname(placesIn(stateDir).spool)}.`;

/** OpenClaw loads only a plugin that it can read, and that its own user or root owns. So root gives it to the folder's owner. */
async function putPlugin(stateDir: string, files: Record<string, string | Buffer>): Promise<void> {
  const [{ plugin }, { uid, gid }] = [placesIn(stateDir), statSync(stateDir)];
  const made = await mkdir(plugin, { recursive: true, mode: 0o700 });
  for (const [name, content] of Object.entries(files))
    await writeFileAtomic(join(plugin, name), content, { mode: 0o600 });
  if (process.getuid?.() !== 0) return;
  for (const path of [made ?? plugin, plugin, ...Object.keys(files).map((name) => join(plugin, name))])
    await lchown(path, uid, gid);
}

/** Installs or uninstalls the recorder, once that has been shown. */
export class RecorderChange {
  readonly plan: RecorderPlan;
  readonly #edit: ConfigFileEdit;
  readonly #added: Added;
  /** That of an earlier release, which the edit takes out of the config. */
  readonly #formerDir?: string;

  static async of(stateDir: string, action: RecorderAction): Promise<RecorderChange> {
    const [configFile, { plugin: pluginDir }] = [configFileOf(stateDir), placesIn(stateDir)];
    const config = await readJson5(configFile, configShape);
    if (![0, statSync(stateDir).uid].includes(process.getuid?.() ?? 0))
      throw new InputError(`${stateDir} is another user's. Run this as that user, or as root.`);
    const formerDir = formerPathsIn(config).length > 0 ? formerPluginDirIn(stateDir) : undefined;
    const earlier = addedEarlier(formerDir ?? pluginDir);
    if (action === "install") requireInstallable(config, configFile);
    const added = new Set(earlier);
    const edit = await ConfigFileEdit.of(configFile, (before) => {
      if (action === "uninstall") return withoutRecorder(before, config, earlier ?? USUALLY_ADDED);
      const installed = withRecorder(before, config);
      for (const path of installed.added) added.add(path);
      return installed.text;
    });
    return new RecorderChange(
      { action, stateDir, configFile, pluginDir, diff: edit.diff },
      edit,
      [...added],
      formerDir,
    );
  }

  private constructor(plan: RecorderPlan, edit: ConfigFileEdit, added: Added, formerDir?: string) {
    this.plan = plan;
    this.#edit = edit;
    this.#added = added;
    this.#formerDir = formerDir;
  }

  /** The config never names a plugin that is not there. What was recorded stays. */
  async apply(program = join(ROOT, "out", "main", "recorder.js")): Promise<void> {
    const { action, stateDir, pluginDir } = this.plan;
    await this.#edit.apply(async () => {
      if (action !== "install") return;
      const described = Object.entries({
        ...PLUGIN_FILES,
        [ADDED_FILE]: { version: ADDED_VERSION, added: this.#added },
      });
      const texts = Object.fromEntries(
        described.map(([name, content]) => [name, JSON.stringify(content, undefined, 2)]),
      );
      await putPlugin(stateDir, { "index.js": await readFile(program), ...texts });
    });
    for (const dir of [this.#formerDir, action === "uninstall" && pluginDir])
      if (dir) await rm(dir, { recursive: true, force: true });
  }
}
