import { accessSync, constants, existsSync, readFileSync, realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import JSON5 from "json5";
import writeFileAtomic from "write-file-atomic";
import { learnSecrets } from "../../formats/openclaw/config-secrets.ts";
import { diffTexts, type Diff } from "../../support/diff.ts";
import { causeOf, InputError } from "../../support/errors.ts";
import { readJson5Sync } from "../../support/json-files.ts";
import { mask } from "../../support/secrets.ts";

const MAX_SHOWN_LINE = 200;

const MANAGED = ["OPENCLAW_CONFIG_READONLY", "OPENCLAW_NIX_MODE"];

/** OpenClaw's own commands refuse a config that something else manages, which would undo the change or fight it. */
function requireChangeable(file: string): void {
  const beside = join(dirname(file), ".env");
  const environments = [process.env, existsSync(beside) ? parseEnv(readFileSync(beside, "utf8")) : {}];
  const variable = MANAGED.find((name) => environments.some((environment) => environment[name] === "1"));
  if (variable) throw new InputError(`${variable}=1 says that ${file} is managed elsewhere, so make the change there`);
  try {
    for (const path of [file, dirname(realpathSync(file))]) accessSync(path, constants.W_OK);
  } catch (error) {
    throw new InputError(`${file} cannot be changed from here: ${causeOf(error)}`);
  }
}

/** A change to an OpenClaw's config, worked out so that it can be shown before it is made. */
export class ConfigFileEdit {
  /** Masked. It has no lines when the config is already as it should be. */
  readonly diff: Diff;
  readonly #file: string;
  readonly #before: string;
  readonly #after: string;

  static async of(file: string, edit: (before: string) => string): Promise<ConfigFileEdit> {
    requireChangeable(file);
    learnSecrets(readJson5Sync(file));
    const before = await readFile(file, "utf8");
    return new ConfigFileEdit(file, before, edit(before));
  }

  private constructor(file: string, before: string, after: string) {
    // A diff shows only the start of a long line, and the change may be anywhere in it.
    const isPacked = before.split("\n").some(({ length }) => length > MAX_SHOWN_LINE);
    const shown = (text: string): string => mask(isPacked ? JSON.stringify(JSON5.parse(text), undefined, 2) : text);
    this.diff = diffTexts(shown(before), shown(after));
    this.#file = file;
    this.#before = before;
    this.#after = after;
  }

  /** `prepare` puts in place whatever the new config names. */
  async apply(prepare?: () => Promise<void>): Promise<void> {
    if ((await readFile(this.#file, "utf8")) !== this.#before)
      throw new InputError(`${this.#file} has changed meanwhile, so nothing was written. Try again.`);
    await prepare?.();
    if (this.#after !== this.#before) await writeFileAtomic(this.#file, this.#after);
  }
}
