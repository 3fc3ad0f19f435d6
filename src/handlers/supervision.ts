import { Page } from "../lifecycle/app/page.ts";
import { readSupervision, writeSupervision } from "../lifecycle/runtime/session/supervision-settings.ts";
import { Supervisor } from "../lifecycle/workflows/supervision/supervisor.ts";
import type { supervisionRequests } from "../preload/calls/supervision.ts";
import type { Handlers } from "../preload/contract.ts";

export function supervisionHandlers(page: Page): Handlers<typeof supervisionRequests> {
  const { manager, preferences } = page.app;
  const supervisor = new Supervisor(manager);

  return {
    supervision: () => readSupervision(manager.home),
    configureSupervision: (settings) => writeSupervision(manager.home, settings),
    codexThreads: (page) => supervisor.list(page),
    async continueThread(thread) {
      await page.select((await supervisor.continueAsBranch(thread, preferences.values.setup)).id);
    },
    archiveThread: (request) => supervisor.archive(request),
    async releaseChat({ sessionId }) {
      await supervisor.release(sessionId);
      page.app.refreshList();
    },
  };
}
