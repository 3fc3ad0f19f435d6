import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Where npm put a package of ours. Undefined for an optional one that it left out. */
export function packageDir(name) {
  const folders = createRequire(import.meta.url).resolve.paths(name);
  return folders.map((modules) => join(modules, name)).find((dir) => existsSync(join(dir, "package.json")));
}

/** The binary of an installed `node` package, if its install script has run. */
export function nodeBinaryIn(dir) {
  const binary = dir && join(dir, "bin", process.platform === "win32" ? "node.exe" : "node");
  return binary && existsSync(binary) ? binary : undefined;
}

/** The Node 24 that npm installs in a clone: Node 20 has neither `node:sqlite` nor zstd. */
export const bundledNode = () => nodeBinaryIn(fileURLToPath(new URL("../node_modules/node", import.meta.url)));

export const hasDisplay = process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
