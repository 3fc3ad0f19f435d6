import { hasDisplay } from "../../bin/runtime.js";

/** The command as it must be run to have a display: as it is, or under Xvfb. */
export function withDisplay(command) {
  return hasDisplay ? command : ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1600x1000x24", ...command];
}
