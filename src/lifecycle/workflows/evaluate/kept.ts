import { existsSync, readFileSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { storedSetupShape, type Setup } from "../../domain/settings/setup.ts";
import type { FileRequest } from "../../formats/index/status.ts";
import { withSecrets, writeWithoutSecrets } from "../../runtime/store/setup-file.ts";
import { InputError } from "../../support/errors.ts";
import { namesIn } from "../../support/files.ts";
import { parseVersioned, readVersioned, writeVersioned } from "../../support/json-files.ts";
import { makeScratchFolder } from "../../support/scratch.ts";
import { parseRecord } from "../../support/values.ts";
import type { Footing } from "./jobs.ts";
import { questionsShape, type Question } from "./questions.ts";
import { isScored, REPORT_VERSION, type Evaluation, type Miss } from "./report.ts";

const FORMAT_VERSION = 1;
const MAX_KEPT = 50;

const aboutShape = z.object({
  title: z.string(),
  createdAt: z.string(),
  paths: z.array(z.string()),
  /** Those that a comparison's turns ran in. */
  sessionIds: z.array(z.string()).default([]),
  pins: z.array(z.string()).default([]),
  questions: questionsShape.default([]),
  footing: z
    .object({ isOfGateway: z.boolean(), additionTokens: z.number().optional() })
    .default({ isOfGateway: false }),
});
const reportShape = z.looseObject({ verdict: z.string(), sessions: z.array(z.unknown()), runs: z.array(z.unknown()) });

export interface KeptListing {
  id: string;
  title: string;
  /** Empty when the result cannot be read. Opening it says why. */
  createdAt: string;
}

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

/** The newest evaluations and comparisons, each in a folder that is either whole or not there. */
export class KeptEvaluations {
  readonly #home: string;
  readonly #dir: string;

  constructor(home: string) {
    this.#home = home;
    this.#dir = join(home, "evaluations");
  }

  list(): KeptListing[] {
    return this.#ids().map((id) => {
      const { title = "Unreadable result", createdAt = "" } = this.#readable(id) ?? {};
      return { id, title, createdAt };
    });
  }

  dirOf(id: string): string {
    if (!this.#ids().includes(id)) throw new InputError(`The result ${id} is no longer kept`);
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

  /** A comparison has no recipe, since its sessions are kept. */
  async keep(evaluation: Evaluation, { setups = [], ...asked }: Partial<Recipe> = {}): Promise<void> {
    const { id, title, createdAt, sessions, runs } = evaluation;
    const paths = sessions.map(({ path }) => path);
    const sessionIds = runs.filter(isScored).flatMap(({ real }) => real?.sessionId ?? []);
    const scratch = makeScratchFolder(join(this.#home, "evaluating"));
    await using _tidy = { [Symbol.asyncDispose]: () => rm(scratch, { recursive: true, force: true }) };
    const draft = join(scratch, id);
    await mkdir(draft, { mode: 0o700 });
    for (const [run, setup] of setups.entries())
      await writeWithoutSecrets(join(draft, `setup-${run}.json`), FORMAT_VERSION, { setup });
    await writeVersioned(join(draft, "about.json"), FORMAT_VERSION, { title, createdAt, paths, sessionIds, ...asked });
    await writeFileAtomic(join(draft, "report.json"), JSON.stringify(evaluation));
    await mkdir(this.#dir, { recursive: true, mode: 0o700 });
    await rename(draft, join(this.#dir, id));
    for (const old of this.#ids().slice(MAX_KEPT)) await rename(join(this.#dir, old), join(scratch, old));
  }

  async delete(id: string): Promise<void> {
    if (this.#ids().includes(id)) await rm(join(this.#dir, id), { recursive: true, force: true });
  }

  /** An evaluation of a deleted session goes with it. A comparison loses only its requests' texts, unless it is damaged. */
  async forget(sessionId: string): Promise<void> {
    for (const id of this.#ids()) {
      const { paths = [], sessionIds = [] } = this.#readable(id) ?? {};
      if (paths.some((path) => basename(dirname(path)) === sessionId)) await this.delete(id);
      else if (sessionIds.includes(sessionId)) await this.#withoutRequests(id).catch(() => this.delete(id));
    }
  }

  async #withoutRequests(id: string): Promise<void> {
    const comparison = this.read(id);
    for (const { real } of comparison.runs.filter(isScored)) real?.diffs.splice(0);
    await writeFileAtomic(join(this.dirOf(id), "report.json"), JSON.stringify(comparison));
  }

  /** Newest first. */
  #ids(): string[] {
    return namesIn(this.#dir)
      .filter((name) => /^\d{4}-[\dT-]+Z$/.test(name))
      .reverse();
  }

  #readable(id: string): z.infer<typeof aboutShape> | undefined {
    try {
      return this.#about(id);
    } catch {
      return undefined;
    }
  }

  #about(id: string): z.infer<typeof aboutShape> {
    return readVersioned(join(this.#dir, id, "about.json"), FORMAT_VERSION, aboutShape, "JSON");
  }
}
