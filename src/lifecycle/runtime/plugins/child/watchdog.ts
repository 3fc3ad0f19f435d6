import { writeSync } from "node:fs";
import { Session } from "node:inspector";
import { flushCompileCache } from "node:module";
import { Socket } from "node:net";
import { LAST_WORDS_FD, WATCHDOG_FD } from "../protocol.ts";

// This runs in a thread of its own, so it still acts when the plugin has the main one in an endless loop.

const die = (): void => void process.kill(process.pid, "SIGKILL");

function reportStackAndDie(): void {
  const session = new Session();
  const scriptUrls = new Map<string, string>();
  session.connectToMainThread();
  session.on("Debugger.scriptParsed", ({ params }) => scriptUrls.set(params.scriptId, params.url));
  session.on("Debugger.paused", ({ params }) => {
    const frames = params.callFrames.map(({ functionName, location: { scriptId, lineNumber, columnNumber = 0 } }) => {
      return `    at ${functionName || "<anonymous>"} (${scriptUrls.get(scriptId)}:${lineNumber + 1}:${columnNumber + 1})`;
    });
    writeSync(LAST_WORDS_FD, frames.join("\n"));
    die();
  });
  session.post("Debugger.enable", () => session.post("Debugger.pause"));
}

new Socket({ fd: WATCHDOG_FD }).once("data", reportStackAndDie).on("close", die).on("error", die);
flushCompileCache();
