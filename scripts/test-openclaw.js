import { bundledNode } from "../bin/runtime.js";
import { setUp } from "./setup/index.js";
import { exitWith, isOnPath, progress, run, SetupError } from "./setup/shell.js";

// `npm run test:openclaw [-- VERSION [CODEX_PLUGIN_VERSION]]`

await exitWith(() => {
  if (process.platform !== "linux" || !["unshare", "ip"].every(isOnPath))
    throw new SetupError("OpenClaw is run without a network, which takes Linux with `unshare` and `ip`.");
  setUp({ window: false });
  progress("Recording the real OpenClaw");
  run(bundledNode(), ["--no-warnings", "test/openclaw/real/record.ts", ...process.argv.slice(2)], { stdio: "inherit" });
  progress("Holding Turnscope to that record");
  run("npm", ["run", "--silent", "test:lifecycle", "--", "test/openclaw"], { stdio: "inherit" });
});
