import { existsSync, mkdirSync, renameSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../../support/errors.ts";
import { readVersioned, writeVersioned } from "../../support/json-files.ts";
import { idAt, idsIn, listingOf, MAX_KEPT, type KeptListing } from "../../support/kept-results.ts";
import type { Comparison } from "./compare.ts";

const FORMAT_VERSION = 1;
const storedShape = z.object({
  comparison: z.looseObject({ scenario: z.string(), runs: z.array(z.looseObject({ sessionId: z.string() })) }),
});

/** The newest comparisons of the window. */
export class KeptComparisons {
  readonly #dir: string;
  /** Where the one comparison was kept before there was a list. */
  readonly #single: string;
  /** The list is asked for at every change, and a title is inside a large file. */
  readonly #listed = new Map<string, KeptListing>();

  constructor(home: string) {
    this.#dir = join(home, "comparisons");
    this.#single = join(home, "comparison.json");
  }

  list(): KeptListing[] {
    return this.#ids().map((id) => {
      const listing = this.#listed.get(id) ?? listingOf(id, () => ({ title: this.read(id).scenario }));
      this.#listed.set(id, listing);
      return listing;
    });
  }

  read(id: string): Comparison {
    if (!this.#ids().includes(id)) throw new InputError(`The result ${id} is no longer kept`);
    return readVersioned(this.#fileOf(id), FORMAT_VERSION, storedShape, "JSON").comparison as unknown as Comparison;
  }

  async keep(comparison: Comparison): Promise<void> {
    await writeVersioned(this.#newFile(new Date()), FORMAT_VERSION, { comparison });
    for (const old of this.#ids().slice(MAX_KEPT)) await this.delete(old);
  }

  async delete(id: string): Promise<void> {
    if (this.#ids().includes(id)) await rm(this.#fileOf(id));
  }

  /** When one of its sessions is deleted, a comparison's figures stay and its requests' texts go. */
  async forgetTextOf(deletedId: string): Promise<void> {
    for (const id of this.#ids()) {
      const kept = await Promise.try(() => this.read(id)).catch(() => undefined);
      if (!kept?.runs.some(({ sessionId }) => sessionId === deletedId)) continue;
      const comparison = { ...kept, runs: kept.runs.map((run) => ({ ...run, diffs: [] })) };
      await writeVersioned(this.#fileOf(id), FORMAT_VERSION, { comparison });
    }
  }

  #ids(): string[] {
    if (existsSync(this.#single)) renameSync(this.#single, this.#newFile(statSync(this.#single).mtime));
    return idsIn(this.#dir);
  }

  #newFile(time: Date): string {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    return this.#fileOf(idAt(time));
  }

  #fileOf(id: string): string {
    return join(this.#dir, `${id}.json`);
  }
}
