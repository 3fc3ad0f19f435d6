import { ensureElectron } from "./electron.js";
import { ensurePackages } from "./packages.js";
import { progress, run } from "./shell.js";
import { ensureSystemPackages } from "./system.js";

/** Brings a fresh clone to a built checkout. Every part but the build is skipped once it is done. */
export function setUp({ window, virtualDisplay = false }) {
  ensurePackages();
  if (window) {
    ensureSystemPackages({ virtualDisplay });
    ensureElectron();
  }
  progress("Building");
  run("npm", ["run", "--silent", "build"]);
}
