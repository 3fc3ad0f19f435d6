import { fileURLToPath } from "node:url";

/** The Node 24 that npm installs with the project: Node 20 has neither `node:sqlite` nor zstd. */
export const bundledNode = fileURLToPath(
  new URL(`../node_modules/node/bin/node${process.platform === "win32" ? ".exe" : ""}`, import.meta.url),
);

export const hasDisplay = process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
