import { ensureBuild } from "./build.js";
import { ensureElectron } from "./electron.js";
import { ensurePackages } from "./packages.js";
import { ensureSystemPackages } from "./system.js";

/** Brings a fresh clone to a built checkout. Each part is skipped once it is done. */
export function setUp({ window, virtualDisplay = false }) {
  ensurePackages();
  if (window) {
    ensureSystemPackages({ virtualDisplay });
    ensureElectron();
  }
  ensureBuild();
}
