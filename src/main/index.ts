import { join } from "node:path";
import { app, dialog } from "electron";
import { defaultHome } from "../lifecycle/host.ts";
import { messageOf } from "../lifecycle/support/errors.ts";
import { Preferences } from "../lifecycle/workbench/preferences.ts";
import { Desk, type OpenRequest } from "./desk.ts";
import { createHandlers } from "./handlers/index.ts";
import { changeNotifier, serveWindow } from "./ipc.ts";
import { showMenu } from "./menu.ts";
import { createWindow, loadPage } from "./window.ts";

const home = defaultHome();

async function start(): Promise<void> {
  const preferences = await Preferences.read(home);
  const window = createWindow(preferences);
  const notify = changeNotifier(window);
  const desk = new Desk(home, preferences, () => {
    notify();
    updateMenu();
  });
  const updateMenu = showMenu(desk);
  serveWindow(window, createHandlers(desk));

  // Quitting waits until Codex and the plugins have been ended.
  app.once("will-quit", (event) => {
    event.preventDefault();
    void Promise.all([desk.close(), preferences.saved()]).finally(() => app.exit());
  });
  await Promise.all([loadPage(window), desk.launch(JSON.parse(process.env.TURNSCOPE_OPEN ?? "{}") as OpenRequest)]);
}

app.setPath("userData", join(home, "window"));
app.on("window-all-closed", () => app.quit());
app
  .whenReady()
  .then(start)
  .catch((error: unknown) => {
    dialog.showErrorBox("Turnscope cannot start", messageOf(error));
    app.exit(1);
  });
