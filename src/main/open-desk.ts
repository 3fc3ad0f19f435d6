import { isDeepStrictEqual } from "node:util";
import type { Worker } from "node:worker_threads";
import { app, type BrowserWindow } from "electron";
import { Preferences } from "../lifecycle/app/preferences.ts";
import type { DeskState } from "../preload/calls/sessions.ts";
import { Desk, type OpenRequest } from "./desk.ts";
import { createHandlers } from "./handlers/index.ts";
import { answering, changeNotifier } from "./ipc.ts";
import { showMenu } from "./menu.ts";
import type { Answer } from "./window.ts";

/** Puts the library behind a window. Resolves once there is something to show, with what answers its page. */
export async function openDesk(
  home: string,
  window: BrowserWindow,
  worker: Worker,
): Promise<{ desk: Desk; answer: Answer }> {
  const preferences = Preferences.read(home);
  const notify = changeNotifier(window);
  const firstChange = Promise.withResolvers<void>();
  let inMenu: DeskState["recentFiles"] = [];
  const desk: Desk = new Desk(home, preferences, worker, () => {
    firstChange.resolve();
    notify();
    const { recentFiles } = preferences.values;
    if (!isDeepStrictEqual(recentFiles, inMenu)) showMenu(Promise.resolve(desk), (inMenu = recentFiles));
  });

  // Quitting waits until Codex and the plugins have been ended.
  app.once("will-quit", (event) => {
    event.preventDefault();
    void Promise.all([desk.close(), preferences.saved()]).finally(() => app.exit());
  });
  void desk.launch(JSON.parse(process.env.TURNSCOPE_OPEN ?? "{}") as OpenRequest);
  await firstChange.promise;
  return { desk, answer: answering(createHandlers(desk)) };
}
