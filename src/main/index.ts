import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { app, dialog, Menu } from "electron";
import type { Answer } from "../handlers/answering.ts";
import { startAnalysisWorker } from "../lifecycle/analysis/worker/start-worker.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { PARSED_CHANNEL } from "../preload/bridge.ts";
import { showMenu } from "./menu.ts";
import { openAsRemembered } from "./placement.ts";
import { createWindow, loadPage, onCall } from "./window.ts";

enableCompileCache();
const home = defaultHome();
// It starts on another core while this one starts Chromium.
const worker = startAnalysisWorker();

/**
 * Chromium needs this thread until the page has asked for its script. Then the library loads here while the page
 * starts in its own process, and the page's first calls wait for that.
 */
async function start(): Promise<void> {
  const parsed = Promise.withResolvers<void>();
  const opening: Promise<Answer> = parsed.promise.then(async () => {
    const { openApplication } = await import("./open-application.ts");
    return openApplication(home, window, worker);
  });
  showMenu();
  const window = openAsRemembered(join(home, "window.json"), createWindow);
  window.webContents.ipc.once(PARSED_CHANNEL, () => parsed.resolve());
  onCall(window, async (method, request) => (await opening)(method, request));
  await Promise.all([loadPage(window), opening]);
}

app.setPath("userData", join(home, "window"));
// This spares building the default one.
Menu.setApplicationMenu(null);
app.on("window-all-closed", () => app.quit());
app
  .whenReady()
  .then(start)
  .catch((error: Error) => {
    dialog.showErrorBox("Turnscope cannot start", error.message);
    app.exit(1);
  });
