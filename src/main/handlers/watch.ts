import type { Application } from "../../lifecycle/app/application.ts";
import { replayHere } from "../../lifecycle/app/replay-here.ts";
import type { watchRequests } from "../../preload/calls/watch.ts";
import type { Handlers } from "../../preload/contract.ts";
import { choosePath } from "../dialogs.ts";

export function watchHandlers(application: Application): Handlers<typeof watchRequests> {
  const { watching } = application;
  return {
    watchSummary: () => watching.summary,
    watchedSessions: (query) => watching.page(query),
    startWatching: () => watching.start(),
    async chooseWatchedFolder() {
      const title = "Choose OpenClaw's state folder";
      const folder = await choosePath({ title, properties: ["openDirectory", "showHiddenFiles"] });
      if (folder !== undefined) await watching.start(folder);
    },
    stopWatching: () => watching.stop(),
    markWatchSeen: () => watching.markSeen(),
    planRecorder: ({ action }) => watching.planRecorder(action),
    changeRecorder: () => watching.changeRecorder(),
    spentTrace: () => watching.spentTrace(),
    clearTrace: () => watching.clearTrace(),
    replayHere: (request) => replayHere(application, request),
  };
}
