import { readFile } from "node:fs/promises";
import JSON5 from "json5";
import writeFileAtomic from "write-file-atomic";
import { learnSecrets } from "../../formats/openclaw/config-secrets.ts";
import { diffTexts, type Diff } from "../../support/diff.ts";
import { InputError } from "../../support/errors.ts";
import { readJson5Sync } from "../../support/json-files.ts";
import { mask } from "../../support/secrets.ts";

const MAX_SHOWN_LINE = 200;

/** A change to an OpenClaw's config, worked out so that it can be shown before it is made. */
export class ConfigFileEdit {
  /** Masked. It has no lines when the config is already as it should be. */
  readonly diff: Diff;
  readonly #file: string;
  readonly #before: string;
  readonly #after: string;

  static async of(file: string, edit: (before: string) => string): Promise<ConfigFileEdit> {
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
