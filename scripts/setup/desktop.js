import { hasDisplay } from "../../bin/runtime.js";
import { ensureElectron } from "./electron.js";
import { exitWith } from "./shell.js";
import { ensureSystemPackages } from "./system.js";

await exitWith(() => {
  ensureSystemPackages({ virtualDisplay: !hasDisplay, browser: true });
  ensureElectron();
});
