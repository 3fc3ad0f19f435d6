import { app, type BrowserWindow } from "electron";
import type { StartedWorker } from "../lifecycle/recording/start-worker.ts";
import { Preferences } from "../lifecycle/workbench/preferences.ts";
import { Desk, type OpenRequest } from "./desk.ts";
import { createHandlers } from "./handlers/index.ts";
import { answering, changeNotifier } from "./ipc.ts";
import { showMenu } from "./menu.ts";
import type { Answer } from "./window.ts";

/** Puts the library behind a window, and returns what answers its page. */
export async function openDesk(home: string, window: BrowserWindow, worker: StartedWorker): Promise<Answer> {
  const preferences = await Preferences.read(home);
  const notify = changeNotifier(window);
  const desk = new Desk(home, preferences, worker, () => {
    notify();
    updateMenu();
  });
  const updateMenu = showMenu(desk);

  // Quitting waits until Codex and the plugins have been ended.
  app.once("will-quit", (event) => {
    event.preventDefault();
    void Promise.all([desk.close(), preferences.saved()]).finally(() => app.exit());
  });
  void desk.launch(JSON.parse(process.env.TURNSCOPE_OPEN ?? "{}") as OpenRequest);
  return answering(createHandlers(desk));
}
