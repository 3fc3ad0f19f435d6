import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { CommitTurnParams } from "../../domain/engine/contract.ts";
import { readVersioned, writeVersioned } from "../../support/json-files.ts";
import { digest } from "../../support/values.ts";

const FORMAT_VERSION = 1;
const shape = z.object({ commit: z.looseObject({ advancementKey: z.string() }) });

/** The commit that an engine has yet to take. There is never a second: the engine gets no turn until it has. */
export class Outbox {
  readonly #file: string;

  constructor(enginesDir: string, engineId: string) {
    this.#file = join(enginesDir, "outbox", `${digest(engineId)}.json`);
  }

  get commit(): CommitTurnParams | undefined {
    if (!existsSync(this.#file)) return undefined;
    return readVersioned(this.#file, FORMAT_VERSION, shape, "JSON").commit as unknown as CommitTurnParams;
  }

  async keep(commit: CommitTurnParams): Promise<void> {
    await mkdir(dirname(this.#file), { recursive: true });
    await writeVersioned(this.#file, FORMAT_VERSION, { commit });
  }

  clear(): Promise<void> {
    return rm(this.#file, { force: true });
  }
}
