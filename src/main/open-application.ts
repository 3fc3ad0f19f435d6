import type { Worker } from "node:worker_threads";
import { app, type BrowserWindow } from "electron";
import { Application } from "../lifecycle/app/application.ts";
import type { ChangeNotice, OpenRequest } from "../lifecycle/app/state.ts";
import { dialogs } from "./dialogs.ts";
import { createHandlers } from "./handlers/index.ts";
import { answering, changeNotifier } from "./ipc.ts";
import { showNotification } from "./notifications.ts";
import type { Answer } from "./window.ts";

/** Puts the library behind a window. Resolves once there is something to show, with what answers its page. */
export async function openApplication(home: string, window: BrowserWindow, worker: Worker): Promise<Answer> {
  const notify = changeNotifier(window);
  const firstChange = Promise.withResolvers<void>();
  const onChange = (notice?: ChangeNotice): void => {
    firstChange.resolve();
    notify(notice);
  };
  const application = new Application(
    home,
    { dialogs, onChange, notify: (notice) => showNotification(window, notice) },
    worker,
  );

  // Quitting waits until Codex and the plugins have been ended.
  app.once("will-quit", (event) => {
    event.preventDefault();
    void application.close().finally(() => app.exit());
  });
  void application.launch(JSON.parse(process.env.TURNSCOPE_OPEN ?? "{}") as OpenRequest);
  await firstChange.promise;
  return answering(createHandlers(application, window));
}
