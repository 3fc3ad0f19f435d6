import { writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { serve } from "../../../support/rpc.ts";
import { siblingModule } from "../../../support/spawn.ts";
import { LAST_WORDS_FD, type PluginProcessApi } from "../protocol.ts";
import { trackActivity } from "./activity.ts";
import { abortCalls, calls } from "./calls.ts";
import { rethrowNamingGap } from "./gaps.ts";
import { asJson, connection, log, origins } from "./link.ts";
import { redirectSdkImports } from "./sdk.ts";

// The entry of a plugin's process.

const api: PluginProcessApi = {
  call: ({ origin, method, request }) =>
    origins.run({ origin }, async () =>
      asJson(
        await (calls[method] as (request: object) => Promise<unknown>)(request).catch(rethrowNamingGap),
        "The result",
      ),
    ),
  abortCalls,
  isBusy: trackActivity(),
};

for (const level of ["debug", "info", "warn", "error"] as const) console[level] = log.bind(undefined, level);
console.log = console.info;
process.on("uncaughtException", (error) => log("error", "Uncaught in the background:", error));
// `process.exit` runs this at once, so the stack still shows who called it.
process.on("exit", () => writeSync(LAST_WORDS_FD, String(new Error().stack?.split("\n").slice(2).join("\n"))));
// Ctrl+C reaches the whole process group, and Turnscope ends its plugins in order.
process.on("SIGINT", () => undefined);
new Worker(siblingModule(import.meta.url, "watchdog")).unref();

redirectSdkImports();
serve(connection, api);
connection.listen();
