import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";

/** Where a trace keeps the bodies that its events refer to. Each version of the format has its own way. */
export interface Payloads {
  read(ref: unknown): Promise<unknown>;
  /** The files that Codex has finished, and that hold nothing that a later request needs. Each is named once. */
  takeSpentFiles(): string[];
}

const fileRef = z.object({ path: z.string() });

/** Format 1: a JSON file for each payload. */
export class PayloadFiles implements Payloads {
  readonly #dir: string;
  readonly #spent: string[] = [];

  constructor(dir: string) {
    this.#dir = dir;
  }

  async read(ref: unknown): Promise<unknown> {
    const file = join(this.#dir, basename(fileRef.parse(ref).path));
    const json = await readFile(file, "utf8");
    this.#spent.push(file);
    return JSON.parse(json);
  }

  takeSpentFiles(): string[] {
    return this.#spent.splice(0);
  }
}
