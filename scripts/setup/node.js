import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { bundledNode, nodeBinaryIn } from "../../bin/runtime.js";
import { attempt, inCache, inRoot, progress, SetupError } from "./shell.js";

const VERSION = JSON.parse(readFileSync(inRoot("package.json"), "utf8")).devDependencies.node;
const CACHED = inCache(`node-${VERSION}`);

const installedIn = (dir) => nodeBinaryIn(join(dir, "node_modules", "node"));

/** As a dependency, the `node` package would take the place of Node in the npm scripts of whoever installs Turnscope. */
export function ensureNode() {
  const found = bundledNode() ?? installedIn(CACHED);
  if (found) return found;

  progress(`Turnscope runs on Node 24. Fetching ${VERSION} with npm, once, into ${CACHED}`);
  mkdirSync(dirname(CACHED), { recursive: true });
  const staging = mkdtempSync(`${CACHED}-`);
  try {
    const manifest = { private: true, dependencies: { node: VERSION }, allowScripts: { node: true } };
    writeFileSync(join(staging, "package.json"), JSON.stringify(manifest));
    attempt("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error"], { cwd: staging });
    if (!installedIn(staging)) throw new SetupError("npm could not fetch Node 24. Run Turnscope under Node 24 itself.");
    // Another launch may have got there first.
    if (!installedIn(CACHED)) renameSync(staging, CACHED);
    return installedIn(CACHED);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
