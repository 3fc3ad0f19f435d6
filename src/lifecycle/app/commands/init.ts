import { existsSync, statSync } from "node:fs";
import { mkdir, open, readdir, readFile, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { BUILTIN_ENGINES } from "../../runtime/engines/index.ts";
import { causeOf, InputError } from "../../support/errors.ts";
import { resolvePath } from "../../support/files.ts";
import { ROOT } from "../../support/installation.ts";

const REPORT_VERSION = 1;
const STARTER = join(ROOT, "examples", "starter");
const STARTER_ID = "starter-engine";
const KIT = join(ROOT, "out", "turnscope-kit.tgz");
const MAX_ID_CHARS = 64;

/** By the name that each gets. Under their own, some would be left out of a package or be taken for Turnscope's. */
const FILES = {
  "index.ts": "index.ts",
  "index.test.ts": "index.test.ts",
  "openclaw.plugin.json": "openclaw.plugin.json",
  "scenario.json5": "scenario.json5",
  "README.md": "README.md",
  "package.json": "_package.json",
  "tsconfig.json": "_tsconfig.json",
  "vitest.config.ts": "_vitest.config.ts",
  ".gitignore": "_gitignore",
  ".github/workflows/ci.yml": "_github/workflows/ci.yml",
};

/** What `init --json` prints. */
export interface InitReport {
  version: number;
  dir: string;
  id: string;
  files: string[];
}

/** A folder's name as one that npm and OpenClaw both take, and that neither program has an engine or a plugin of. */
function idFor(dir: string): string {
  const words = basename(dir)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const id = words?.join("-").slice(0, MAX_ID_CHARS) ?? "my-engine";
  return BUILTIN_ENGINES.has(id) || id === "codex" ? `my-${id}` : id;
}

/** A repository that was just made, or a folder that a file manager has looked at, still counts as empty. */
async function requireEmpty(dir: string): Promise<void> {
  if (!existsSync(dir)) return;
  if (!statSync(dir).isDirectory()) throw new InputError(`${dir} is a file. Name a new or an empty folder.`);
  const held = (await readdir(dir)).find((name) => ![".git", ".DS_Store"].includes(name));
  if (held) throw new InputError(`${dir} already holds ${held}. Name a new or an empty folder.`);
}

/** Writes a new engine. The kit comes along as a file, so that its tests need no registry that has it. */
export async function initEngine(given: string, base: string): Promise<InitReport> {
  if (given.trim() === "") throw new InputError("Name a folder for the new engine");
  const dir = resolvePath(given.trim(), base);
  const id = idFor(dir);
  await requireEmpty(dir);

  const contents = new Map<string, string | Buffer>();
  for (const [name, source] of Object.entries(FILES))
    contents.set(name, (await readFile(join(STARTER, source), "utf8")).replaceAll(STARTER_ID, id));
  contents.set(`vendor/${basename(KIT)}`, await readFile(KIT));
  const made: (string | undefined)[] = [];
  try {
    for (const [name, content] of contents) {
      made.push(await mkdir(dirname(join(dir, name)), { recursive: true }));
      await using file = await open(join(dir, name), "wx");
      made.push(join(dir, name));
      await file.writeFile(content);
    }
  } catch (error) {
    // Whatever was left would keep the folder from being used for another try.
    for (const path of made.toReversed()) if (path) await rm(path, { recursive: true, force: true });
    throw new InputError(`${dir} could not be written: ${causeOf(error)}`);
  }
  return { version: REPORT_VERSION, dir, id, files: [...contents.keys()] };
}
