import { readSupervision, writeSupervision } from "../../lifecycle/runtime/session/supervision-settings.ts";
import { Supervisor } from "../../lifecycle/workflows/supervision/supervisor.ts";
import type { supervisionRequests } from "../../preload/calls/supervision.ts";
import type { Handlers } from "../../preload/contract.ts";
import type { Desk } from "../desk.ts";

export function supervisionHandlers(desk: Desk): Handlers<typeof supervisionRequests> {
  const { host, preferences } = desk;
  const supervisor = new Supervisor(host);

  return {
    supervision: () => readSupervision(host.home),
    configureSupervision: (settings) => writeSupervision(host.home, settings),
    codexThreads: (page) => supervisor.list(page),
    async continueThread(thread) {
      await desk.select((await supervisor.continueAsBranch(thread, preferences.values.setup)).id);
    },
    archiveThread: (request) => supervisor.archive(request),
    async releaseChat({ sessionId }) {
      await supervisor.release(sessionId);
      desk.refreshList();
    },
  };
}
