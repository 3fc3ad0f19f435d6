import { existsSync, readFileSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { storedSetupShape, type Setup } from "../../domain/settings/setup.ts";
import type { FileRequest } from "../../formats/index/status.ts";
import { withSecrets, writeWithoutSecrets } from "../../runtime/store/setup-file.ts";
import { InputError } from "../../support/errors.ts";
import { parseVersioned, readVersioned, writeVersioned } from "../../support/json-files.ts";
import { idsIn, listingOf, MAX_KEPT, type KeptListing } from "../../support/kept-results.ts";
import { parseRecord } from "../../support/values.ts";
import type { Footing } from "./jobs.ts";
import { questionsShape, type Question } from "./questions.ts";
import { REPORT_VERSION, type Evaluation, type Miss } from "./report.ts";

const FORMAT_VERSION = 1;

const aboutShape = z.object({
  title: z.string(),
  createdAt: z.string(),
  paths: z.array(z.string()),
  pins: z.array(z.string()),
  questions: questionsShape,
  footing: z
    .object({ isOfGateway: z.boolean(), additionTokens: z.number().optional() })
    .default({ isOfGateway: false }),
});
const reportShape = z.looseObject({ verdict: z.string(), sessions: z.array(z.unknown()), runs: z.array(z.unknown()) });

/** What it takes to play a run again. */
export interface Recipe {
  setups: Setup[];
  footing: Omit<Footing, "pricing">;
  pins: string[];
  questions: Question[];
}

/** A miss, by its place in `runs` and in that run's `misses`. */
export interface MissRef {
  id: string;
  run: number;
  miss: number;
}

/** The newest evaluations, each in a folder that is either whole or not there. */
export class KeptEvaluations {
  readonly #dir: string;

  constructor(home: string) {
    this.#dir = join(home, "evaluations");
  }

  list(): KeptListing[] {
    return idsIn(this.#dir).map((id) => listingOf(id, () => this.#about(id)));
  }

  dirOf(id: string): string {
    if (!idsIn(this.#dir).includes(id)) throw new InputError(`The result ${id} is no longer kept`);
    return join(this.#dir, id);
  }

  read(id: string): Evaluation {
    const file = join(this.dirOf(id), "report.json");
    const content = existsSync(file) ? parseRecord(readFileSync(file, "utf8")) : undefined;
    if (!content) throw new InputError(`${file} is missing or damaged`);
    parseVersioned(content, file, REPORT_VERSION, reportShape);
    return content as unknown as Evaluation;
  }

  missOf({ id, run, miss }: MissRef): { evaluation: Evaluation; miss: Miss; file: FileRequest } {
    const evaluation = this.read(id);
    const missed = evaluation.runs[run]?.misses[miss];
    const source = missed && evaluation.sessions[missed.session];
    if (!missed || !source) throw new InputError("The result has no such miss");
    return { evaluation, miss: missed, file: { path: source.path, session: source.session } };
  }

  recipeOf(id: string, run: number): Omit<Recipe, "setups"> & { setup: Setup } {
    const file = join(this.dirOf(id), `setup-${run}.json`);
    const stored = readVersioned(file, FORMAT_VERSION, z.object({ setup: storedSetupShape }), "JSON");
    const { pins, questions, footing } = this.#about(id);
    return { ...withSecrets(file, stored), pins, questions, footing };
  }

  /** It is written in `scratch`, which is on the same disk, and then moved. */
  async keep(evaluation: Evaluation, { setups, ...asked }: Recipe, scratch: string): Promise<void> {
    const { id, title, createdAt, sessions } = evaluation;
    const paths = sessions.map(({ path }) => path);
    const draft = join(scratch, id);
    await mkdir(draft, { mode: 0o700 });
    for (const [run, setup] of setups.entries())
      await writeWithoutSecrets(join(draft, `setup-${run}.json`), FORMAT_VERSION, { setup });
    await writeVersioned(join(draft, "about.json"), FORMAT_VERSION, { title, createdAt, paths, ...asked });
    await writeFileAtomic(join(draft, "report.json"), JSON.stringify(evaluation));
    await mkdir(this.#dir, { recursive: true, mode: 0o700 });
    await rename(draft, join(this.#dir, id));
    for (const old of idsIn(this.#dir).slice(MAX_KEPT)) await rename(join(this.#dir, old), join(scratch, old));
  }

  async delete(id: string): Promise<void> {
    if (idsIn(this.#dir).includes(id)) await rm(join(this.#dir, id), { recursive: true, force: true });
  }

  async deleteThoseOf(sessionId: string): Promise<void> {
    for (const id of idsIn(this.#dir)) {
      const about = await Promise.try(() => this.#about(id)).catch(() => undefined);
      if (about?.paths.some((path) => basename(dirname(path)) === sessionId)) await this.delete(id);
    }
  }

  #about(id: string): z.infer<typeof aboutShape> {
    return readVersioned(join(this.#dir, id, "about.json"), FORMAT_VERSION, aboutShape, "JSON");
  }
}
