import { hasDisplay } from "../bin/runtime.js";
import { withDisplay } from "./setup/display.js";
import { setUp } from "./setup/index.js";
import { exitWith, progress, run } from "./setup/shell.js";

const CHECKS = [
  ["Lint, format, import boundaries and unused code", "lint"],
  ["Types", "types"],
  ["Unit and real-Codex tests", "test:lifecycle"],
  ["Electron tests", "test:window"],
];

exitWith(() => {
  setUp({ window: true, virtualDisplay: !hasDisplay });
  for (const [title, script] of CHECKS) {
    progress(title);
    const npm = ["npm", "run", "--silent", script];
    const [command, ...args] = script === "test:window" ? withDisplay(npm) : npm;
    run(command, args, { stdio: "inherit" });
  }
});
