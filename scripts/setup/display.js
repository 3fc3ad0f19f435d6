import { hasDisplay } from "../../bin/runtime.js";

// By default the server resets when its last window closes, and drops a window that is connecting just then.
const SERVER_ARGS = "-screen 0 1600x1000x24 -noreset";

/** The command as it must be run to have a display: as it is, or under Xvfb. */
export function withDisplay(command) {
  return hasDisplay ? command : ["xvfb-run", "--auto-servernum", `--server-args=${SERVER_ARGS}`, ...command];
}
