import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { app, dialog, Menu } from "electron";
import { defaultHome } from "../lifecycle/installation.ts";
import { startRecordingWorker } from "../lifecycle/recording/start-worker.ts";
import { openAsRemembered } from "./placement.ts";
import { createWindow, loadPage, onCall } from "./window.ts";

enableCompileCache();
const home = defaultHome();
// It starts on another core while this one starts Chromium.
const worker = startRecordingWorker();

/**
 * Chromium needs this thread to fetch the page, so the library is loaded only at the page's first call. The page
 * then starts up in its own process meanwhile.
 */
async function start(): Promise<void> {
  const window = openAsRemembered(join(home, "window.json"), createWindow);
  const firstCall = Promise.withResolvers<void>();
  const opening = firstCall.promise.then(async () => (await import("./open-desk.ts")).openDesk(home, window, worker));
  onCall(window, async (method, request) => {
    firstCall.resolve();
    return (await opening)(method, request);
  });
  await Promise.all([loadPage(window), opening]);
}

app.setPath("userData", join(home, "window"));
// Ours comes with the desk. Until then, this spares building the default one.
Menu.setApplicationMenu(null);
app.on("window-all-closed", () => app.quit());
app
  .whenReady()
  .then(start)
  .catch((error: Error) => {
    dialog.showErrorBox("Turnscope cannot start", error.message);
    app.exit(1);
  });
