import { Page } from "../lifecycle/app/page.ts";
import { replayHere } from "../lifecycle/app/replay-here.ts";
import type { watchRequests } from "../preload/calls/watch.ts";
import type { Handlers } from "../preload/contract.ts";

export function watchHandlers(page: Page): Handlers<typeof watchRequests> {
  const { watching } = page.app;
  return {
    watchSummary: () => watching.summary,
    watchedSessions: (query) => watching.page(query),
    startWatching: ({ folder }) => watching.start(folder),
    stopWatching: () => watching.stop(),
    markWatchSeen: () => watching.markSeen(),
    planRecorder: ({ action }) => watching.planRecorder(action),
    changeRecorder: () => watching.changeRecorder(),
    spentTrace: () => watching.spentTrace(),
    clearTrace: () => watching.clearTrace(),
    replayHere: (request) => replayHere(page, request),
  };
}
