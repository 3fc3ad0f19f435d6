import { spawn } from "node:child_process";
import { once } from "node:events";
import { ensureBuild } from "./setup/build.js";
import { withDisplay } from "./setup/display.js";
import { ensurePackages } from "./setup/packages.js";
import { exitWith, inRoot, progress, run, SetupError } from "./setup/shell.js";

const npmRun = (script, ...args) => ["npm", "run", "--silent", script, "--", ...args];

function check(title, [command, ...args]) {
  progress(title);
  run(command, args, { stdio: "inherit" });
}

await exitWith(async () => {
  ensurePackages();
  // That is mostly downloading, which the build and the linter need not wait for.
  const desktop = once(
    spawn(process.execPath, [inRoot("scripts", "setup", "desktop.js")], { stdio: "inherit" }),
    "exit",
  );
  ensureBuild();
  check("Lint, format, import boundaries and unused code", npmRun("lint"));
  check("Types", npmRun("types"));
  if ((await desktop)[0] !== 0) throw new SetupError("Electron could not be set up.");
  check("Unit and real-Codex tests", npmRun("test:lifecycle"));
  check("Electron tests", withDisplay(npmRun("test:window")));
});
