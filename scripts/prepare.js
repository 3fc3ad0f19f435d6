import { ensureProtocolTypes } from "./setup/packages.js";
import { exitWith, run } from "./setup/shell.js";

// npm runs this for `npm pack` and for an install from git, and also inside set-up, which builds for itself.
await exitWith(() => {
  if (process.env.TURNSCOPE_SETTING_UP) return;
  ensureProtocolTypes();
  run("npm", ["run", "--silent", "build"]);
});
