import { hasDisplay } from "../bin/runtime.js";
import { setUp } from "./setup/index.js";
import { attempt, exitWith, inRoot, progress } from "./setup/shell.js";

await exitWith(() => {
  setUp({ window: hasDisplay });
  progress(hasDisplay ? "Opening Turnscope" : "There is no display, so the demo runs in the terminal");
  const args = [...(hasDisplay ? [] : ["run"]), ...process.argv.slice(2)];
  return attempt(process.execPath, [inRoot("bin", "turnscope.js"), ...args], {
    stdio: "inherit",
    cwd: process.env.INIT_CWD,
  });
});
