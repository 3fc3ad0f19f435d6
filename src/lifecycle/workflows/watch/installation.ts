import { existsSync, statSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { configFileOf } from "../../formats/openclaw/state-paths.ts";
import { placesIn, RECORDER_EDITION, RECORDER_ID } from "../../formats/spool/records.ts";
import type { Diff } from "../../support/diff.ts";
import { InputError } from "../../support/errors.ts";
import { ROOT, VERSION } from "../../support/installation.ts";
import { readJson5, readVersioned, writeVersioned } from "../../support/json-files.ts";
import {
  configShape,
  pathsToRecorder,
  USUALLY_ADDED,
  withoutRecorder,
  withRecorder,
  type Added,
  type Config,
} from "./config-edits.ts";
import { ConfigFileEdit } from "./config-file-edit.ts";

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
  configFile: string;
  pluginDir: string;
  /** Masked. It has no lines when the config is already as it should be. */
  diff: Diff;
}

const addedFileIn = (pluginDir: string): string => join(pluginDir, "added.json");

/** What the installs so far added, if there were any. */
function addedEarlier(pluginDir: string): Added | undefined {
  const file = addedFileIn(pluginDir);
  if (existsSync(file)) return readVersioned(file, ADDED_VERSION, z.object({ added: z.array(z.string()) })).added;
  return existsSync(pluginDir) ? USUALLY_ADDED : undefined;
}

const entryIn = ({ plugins }: Config): object | undefined => plugins?.entries?.[RECORDER_ID] as object | undefined;

export async function isInstalled(stateDir: string): Promise<boolean> {
  const config = await readJson5(configFileOf(stateDir), configShape).catch(() => undefined);
  return config !== undefined && pathsToRecorder(config, placesIn(stateDir).plugin).length > 0;
}

/** Whether the recorder that is there is an earlier release's, which records less. */
export async function isOutdated(stateDir: string): Promise<boolean> {
  const shape = z.object({ edition: z.int().default(1) });
  const installed = await readJson5(join(placesIn(stateDir).plugin, "package.json"), shape).catch(() => undefined);
  return installed !== undefined && installed.edition < RECORDER_EDITION;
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

/** Installs or uninstalls the recorder, once that has been shown. */
export class RecorderChange {
  readonly plan: RecorderPlan;
  readonly #edit: ConfigFileEdit;
  readonly #added: Added;

  static async of(stateDir: string, action: RecorderAction): Promise<RecorderChange> {
    const [configFile, { plugin: pluginDir }] = [configFileOf(stateDir), placesIn(stateDir)];
    const config = await readJson5(configFile, configShape);
    // OpenClaw loads no plugin that another user owns.
    if (statSync(stateDir).uid !== (process.getuid?.() ?? 0))
      throw new InputError(`${stateDir} is another user's. Run this as the user that runs the gateway.`);
    const earlier = addedEarlier(pluginDir);
    if (action === "install") requireInstallable(config, configFile, pluginDir);
    const added = new Set(earlier);
    const edit = await ConfigFileEdit.of(configFile, (before) => {
      if (action === "uninstall") return withoutRecorder(before, config, pluginDir, earlier ?? USUALLY_ADDED);
      const installed = withRecorder(before, config, pluginDir);
      for (const path of installed.added) added.add(path);
      return installed.text;
    });
    return new RecorderChange({ action, configFile, pluginDir, diff: edit.diff }, edit, [...added]);
  }

  private constructor(plan: RecorderPlan, edit: ConfigFileEdit, added: Added) {
    this.plan = plan;
    this.#edit = edit;
    this.#added = added;
  }

  /** The config never names a plugin that is not there. What was recorded stays. */
  async apply(program = join(ROOT, "out", "main", "recorder.js")): Promise<void> {
    const { action, pluginDir } = this.plan;
    await this.#edit.apply(async () => {
      if (action !== "install") return;
      await mkdir(pluginDir, { recursive: true, mode: 0o700 });
      await writeVersioned(addedFileIn(pluginDir), ADDED_VERSION, { added: this.#added }, 0o600);
      await writeFileAtomic(join(pluginDir, "index.js"), await readFile(program), { mode: 0o600 });
      for (const [name, content] of Object.entries(PLUGIN_FILES))
        await writeFile(join(pluginDir, name), JSON.stringify(content, undefined, 2), { mode: 0o600 });
    });
    if (action === "uninstall" && existsSync(pluginDir)) await rm(pluginDir, { recursive: true });
  }
}
