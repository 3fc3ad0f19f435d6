import { writeSync } from "node:fs";
import inspector from "node:inspector";
import { flushCompileCache } from "node:module";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { createJiti } from "jiti";
import { processChannel } from "../../../support/channel.ts";
import { remote, serve } from "../../../support/rpc.ts";
import { siblingModule } from "../../../support/spawn.ts";
import { LAST_WORDS_FD, type HostApi, type LoadRequest, type PluginProcessApi } from "../protocol.ts";
import { trackActivity } from "./activity.ts";
import { runPlugin } from "./calls.ts";
import { noteContacts } from "./contacts.ts";
import { log } from "./link.ts";
import { redirectSdkImports, virtualSdk } from "./sdk-imports.ts";

// The entry of a plugin's process.

/** Where editors look for a Node process unless told otherwise. */
const INSPECTOR_PORT = 9229;

function importEntry({ entry, cacheDir, inspect }: LoadRequest): Promise<unknown> {
  for (const port of [INSPECTOR_PORT, 0]) if (inspect && !inspector.url()) inspector.open(port, "127.0.0.1");
  const options = { virtualModules: virtualSdk, fsCache: join(cacheDir, "jiti"), sourceMaps: inspect };
  return createJiti(entry, options).import(entry);
}

const { connection } = processChannel(process);
const plugin = runPlugin(remote<HostApi>(connection), importEntry);
const api: PluginProcessApi = {
  ...plugin,
  async call(request) {
    const answer = await plugin.call(request);
    if (request.method !== "load") return answer;
    // Node would write it on exit, but this process is ended by a signal.
    flushCompileCache();
    return { ...(answer as object), inspectorUrl: inspector.url() };
  },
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

noteContacts();
redirectSdkImports();
serve(connection, api);
connection.listen();
