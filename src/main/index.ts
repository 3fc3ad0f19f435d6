import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { app, dialog, Menu } from "electron";
import { defaultHome } from "../lifecycle/installation.ts";
import { startRecordingWorker } from "../lifecycle/recording/start-worker.ts";
import { createWindow, loadPage, onCall } from "./window.ts";

enableCompileCache();
const home = defaultHome();
// It starts on another core while this one starts Chromium.
const worker = startRecordingWorker();

/** The page loads in its own process while this one loads the library. Its first calls wait for that. */
async function start(): Promise<void> {
  const window = createWindow();
  const loaded = loadPage(window);
  const opening = import("./open-desk.ts").then(({ openDesk }) => openDesk(home, window, worker));
  onCall(window, async (method, request) => (await opening)(method, request));
  await Promise.all([loaded, opening]);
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
