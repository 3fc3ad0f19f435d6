import { bundledNode, hasDisplay } from "../bin/runtime.js";
import { withDisplay } from "./setup/display.js";
import { setUp } from "./setup/index.js";
import { attempt, exitWith } from "./setup/shell.js";

await exitWith(() => {
  setUp({ window: true, virtualDisplay: !hasDisplay });
  const [command, ...args] = withDisplay([bundledNode(), "--no-warnings", "bench/run.ts", ...process.argv.slice(2)]);
  return attempt(command, args, { stdio: "inherit" });
});
