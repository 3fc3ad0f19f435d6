import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { DEFAULT_SETUP, setupShape } from "../domain/settings/setup.ts";
import type { FileRequest } from "../formats/index/status.ts";
import { hasConfigs, withSecrets, writeWithoutSecrets } from "../runtime/store/setup-file.ts";
import { Serial } from "../support/async.ts";
import { readVersioned } from "../support/json-files.ts";

const FORMAT_VERSION = 1;
export const fileRequestShape = z.object({
  path: z.string().min(1),
  session: z.string().optional(),
  pairedWith: z.union([z.string().min(1), z.array(z.string().min(1)).min(1)]).optional(),
}) satisfies z.ZodType<FileRequest>;

/** The share of each side of a split, in percent. */
export const layoutShape = z.record(z.string(), z.number());
export type Layout = z.infer<typeof layoutShape>;

const shape = z.object({
  /** What a new session starts with. */
  setup: z.preprocess((stored) => Object.assign({}, DEFAULT_SETUP, stored), setupShape),
  /** The entry files of the plugins that the user has allowed to run. */
  trustedPlugins: z.array(z.string()),
  /** The paths of the plugins that the Engine list offers, newest first, whether or not they still load. */
  recentPlugins: z.array(z.string()).default([]),
  lastSessionId: z.string().optional(),
  /** Newest first. */
  recentFiles: z.array(fileRequestShape.extend({ title: z.string() })).default([]),
  /** What the home reads. Without any, the usual folders. */
  scanFolders: z.array(z.string()).default([]),
  /** The state folder that is being watched. */
  watchedFolder: z.string().optional(),
  /** By the name of the split. */
  layouts: z.record(z.string(), layoutShape).default({}),
});
type Values = z.infer<typeof shape>;

/** What the window remembers between launches. */
export class Preferences {
  readonly #file: string;
  readonly #writes = new Serial();
  #values: Values;

  static read(home: string): Preferences {
    const file = join(home, "settings.json");
    const defaults = {
      setup: DEFAULT_SETUP,
      trustedPlugins: [],
      recentPlugins: [],
      recentFiles: [],
      scanFolders: [],
      layouts: {},
    };
    const values = existsSync(file) ? withSecrets(file, readVersioned(file, FORMAT_VERSION, shape)) : defaults;
    const preferences = new Preferences(file, values);
    // An earlier release left secrets inline. If they cannot be moved now, the next change moves them.
    if (hasConfigs(values.setup)) preferences.update({}).catch(() => undefined);
    return preferences;
  }

  private constructor(file: string, values: Values) {
    this.#file = file;
    this.#values = values;
  }

  get values(): Readonly<Values> {
    return this.#values;
  }

  saved(): Promise<void> {
    return this.#writes.idle();
  }

  update(change: Partial<Values>): Promise<void> {
    this.#values = { ...this.#values, ...change };
    return this.#writes.run(() => writeWithoutSecrets(this.#file, FORMAT_VERSION, this.#values));
  }
}
