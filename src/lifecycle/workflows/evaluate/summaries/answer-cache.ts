import { existsSync, statSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { Usage } from "../../../domain/engine/contract.ts";
import type { Completion } from "../../../runtime/harness/harness.ts";
import { isSessionDir } from "../../../runtime/store/store.ts";
import { isInside, namesIn } from "../../../support/files.ts";
import { sessionsDirIn } from "../../../support/installation.ts";
import { readVersioned, writeVersioned } from "../../../support/json-files.ts";

const FORMAT_VERSION = 1;
const OWNER_ONLY = 0o600;

const count = z.number();
/** Only a whole answer is worth keeping. */
const answerShape = z.object({
  text: z.string().regex(/\S/),
  stopReason: z.literal("stop"),
  usage: z.object({ input: count, output: count, cacheRead: count, cacheWrite: count, total: count }),
});

export type Answered = Completion & { usage: Usage };

/** 051bad0 kept every answer directly in this folder, with no note of the session that it was about. */
const unsortedIn = (home: string): string => join(home, "summaries");

/** A real model's answers about one session, by a digest of their input, so that none is paid for twice. */
export class AnswerCache {
  readonly #unsorted: string;
  readonly #dir: string;

  /** Those of a stored session are in its folder, and so are deleted with it. */
  constructor(home: string, sessionFile: string) {
    this.#unsorted = unsortedIn(home);
    const beside = dirname(sessionFile);
    const isStored = isInside(sessionsDirIn(home), beside) && isSessionDir(beside);
    this.#dir = isStored ? join(beside, "summaries") : join(this.#unsorted, "of-files");
  }

  async get(key: string): Promise<Answered | undefined> {
    const unsorted = join(this.#unsorted, `${key}.json`);
    if (!existsSync(unsorted)) return read(join(this.#dir, `${key}.json`));
    const answered = read(unsorted);
    if (answered) await this.set(key, answered);
    await rm(unsorted, { force: true });
    return answered ?? this.get(key);
  }

  async set(key: string, answered: Answered): Promise<void> {
    await mkdir(this.#unsorted, { recursive: true, mode: 0o700 });
    if (!existsSync(dirname(this.#dir))) throw new Error("the session has been deleted");
    await mkdir(this.#dir, { recursive: true, mode: 0o700 });
    await writeVersioned(join(this.#dir, `${key}.json`), FORMAT_VERSION, answered, OWNER_ONLY);
  }
}

/** One that is missing, damaged or from a later release is asked for again. */
function read(file: string): Answered | undefined {
  try {
    return readVersioned(file, FORMAT_VERSION, answerShape, "JSON");
  } catch {
    return undefined;
  }
}

/** Any of the unsorted answers may be about a session that was there when it was written. */
export async function deleteUnsortedAnswers(home: string, since: number): Promise<void> {
  const files = namesIn(unsortedIn(home)).flatMap((name) =>
    name.endsWith(".json") ? join(unsortedIn(home), name) : [],
  );
  for (const file of files) if (statSync(file).mtimeMs >= since) await rm(file, { force: true });
}
