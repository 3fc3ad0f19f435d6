import type { Application } from "../../lifecycle/app/application.ts";
import { readSupervision, writeSupervision } from "../../lifecycle/runtime/session/supervision-settings.ts";
import { Supervisor } from "../../lifecycle/workflows/supervision/supervisor.ts";
import type { supervisionRequests } from "../../preload/calls/supervision.ts";
import type { Handlers } from "../../preload/contract.ts";

export function supervisionHandlers(application: Application): Handlers<typeof supervisionRequests> {
  const { manager, preferences } = application;
  const supervisor = new Supervisor(manager);

  return {
    supervision: () => readSupervision(manager.home),
    configureSupervision: (settings) => writeSupervision(manager.home, settings),
    codexThreads: (page) => supervisor.list(page),
    async continueThread(thread) {
      await application.select((await supervisor.continueAsBranch(thread, preferences.values.setup)).id);
    },
    archiveThread: (request) => supervisor.archive(request),
    async releaseChat({ sessionId }) {
      await supervisor.release(sessionId);
      application.refreshList();
    },
  };
}
