import type { Worker } from "node:worker_threads";
import { app, type BrowserWindow } from "electron";
import { answering, changeNotifier, type Answer } from "../handlers/answering.ts";
import { createHandlers } from "../handlers/index.ts";
import { Application } from "../lifecycle/app/application.ts";
import { Page } from "../lifecycle/app/page.ts";
import type { ChangeNotice, OpenRequest } from "../lifecycle/app/state.ts";
import { CHANGED_CHANNEL } from "../preload/bridge.ts";
import { DESKTOP, deviceHandlers } from "./desktop.ts";
import { showNotification } from "./notifications.ts";

/** Puts the library behind a window. Resolves once there is something to show, with what answers its page. */
export async function openApplication(home: string, window: BrowserWindow, worker: Worker): Promise<Answer> {
  const notify = changeNotifier((notices) => window.isDestroyed() || window.webContents.send(CHANGED_CHANNEL, notices));
  const firstChange = Promise.withResolvers<void>();
  const onChange = (notice?: ChangeNotice): void => {
    firstChange.resolve();
    notify(notice);
  };
  const application = new Application(home, worker);
  const page = new Page(application, { onChange, notify: (notice) => showNotification(window, notice) });

  // Quitting waits until Codex and the plugins have been ended.
  app.once("will-quit", (event) => {
    event.preventDefault();
    void application.close().finally(() => app.exit());
  });
  const request = JSON.parse(process.env.TURNSCOPE_OPEN ?? "{}") as OpenRequest;
  // It can hold a config's secrets, which no child may inherit.
  delete process.env.TURNSCOPE_OPEN;
  void page.launch(request);
  await firstChange.promise;
  return answering({ ...createHandlers(page, DESKTOP), ...deviceHandlers(window) });
}
