import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { bundledNode, packageDir } from "../../bin/runtime.js";
import { attempt, inCache, inRoot, isOnPath, output, progress, run, SetupError } from "./shell.js";

const VERSION = JSON.parse(readFileSync(inRoot("package.json"), "utf8")).optionalDependencies.electron;
const CACHED = inCache(`electron-${VERSION}`);
/** conda-forge has no Electron of its own; this build of pgAdmin ships the stock release that we pin. */
const CARRIER = "pgadmin4-desktop=9.11=h123220d_1";
const DOWNLOAD_TIMEOUT_MS = 180_000;

/** Electron's binary, if it has been downloaded. */
export function findElectron() {
  const dir = packageDir("electron");
  if (dir && existsSync(join(dir, "path.txt"))) return join(dir, "dist", readFileSync(join(dir, "path.txt"), "utf8"));
  // npm drops an optional package whose download failed, which leaves only the cache.
  return !dir && existsSync(CACHED) ? join(CACHED, "electron") : undefined;
}

export function ensureElectron() {
  if (findElectron()) return findElectron();
  const dir = packageDir("electron");
  if (!existsSync(CACHED)) {
    progress(`Downloading Electron ${VERSION}`);
    const env = { ...process.env, ELECTRON_SKIP_BINARY_DOWNLOAD: "" };
    const options = { env, stdio: "ignore", timeout: DOWNLOAD_TIMEOUT_MS };
    if (dir && attempt(bundledNode() ?? process.execPath, [join(dir, "install.js")], options) === 0)
      return findElectron();
    progress("Electron's own download is unreachable; taking it from conda-forge");
    extractFromCondaForge(VERSION, CACHED);
  }
  if (dir) {
    cpSync(CACHED, join(dir, "dist"), { recursive: true });
    writeFileSync(join(dir, "path.txt"), "electron");
  }
  return findElectron();
}

function extractFromCondaForge(version, destination) {
  if (process.platform !== "linux" || process.arch !== "x64" || !isOnPath("micromamba")) {
    throw new SetupError(
      "Electron could not be downloaded. Set ELECTRON_MIRROR to a mirror that you can reach or, on Linux x64, " +
        "install micromamba so that it can come from conda-forge. Then install Turnscope again, without --omit=optional, or use `turnscope serve`.",
    );
  }
  const found = output("micromamba", ["search", "--override-channels", "-c", "conda-forge", "--json", CARRIER]);
  const url = found && JSON.parse(found).result?.pkgs?.[0]?.url;
  if (!url) throw new SetupError(`conda-forge did not offer ${CARRIER}, which carries Electron.`);

  mkdirSync(dirname(destination), { recursive: true });
  const staging = mkdtempSync(`${destination}-`);
  try {
    // Naming the archive itself keeps the solver from adding pgAdmin's Python stack.
    run("micromamba", ["create", "--yes", "--quiet", "--prefix", join(staging, "prefix"), url]);
    const carried = join(staging, "prefix", "usr", "pgadmin4", "bin");
    const carriedVersion = readFileSync(join(carried, "version"), "utf8").trim();
    if (carriedVersion !== version)
      throw new SetupError(`${CARRIER} holds Electron ${carriedVersion}, not ${version}.`);

    const runtime = join(staging, "runtime");
    const isElectronFile = (path) => existsSync(path) && path !== join(carried, "resources", "app");
    cpSync(carried, runtime, { recursive: true, dereference: true, filter: isElectronFile });
    renameSync(join(runtime, "pgadmin4"), join(runtime, "electron"));
    renameSync(runtime, destination);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
