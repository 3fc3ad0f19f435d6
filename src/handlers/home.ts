import { Application } from "../lifecycle/app/application.ts";
import { homeRequests } from "../preload/calls/home.ts";
import type { Handlers } from "../preload/contract.ts";
export function homeHandlers({ home, watching }: Application): Handlers<typeof homeRequests> {
  return {
    home: () => home.status,
    readHome: ({ search }) => home.read(search),
    catchUp: () => home.catchUp(),
    cancelReading: () => home.cancel(),
    setFolders: ({ folders }) => home.setFolders(folders),
    scannedSessions: (query) => home.sessions(query),
    bill: (scope) => home.bill(scope),
    billRows: ({ by, ...scope }) => home.billRows(scope, by),
    billParts: (scope) => home.billParts(scope),

    watchSummary: () => watching.summary,
    startWatching: () => home.watch(),
    stopWatching: () => watching.stop(),
    markWatchSeen: () => watching.markSeen(),
    planRecorder: ({ action }) => watching.planRecorder(action),
    changeRecorder: () => watching.changeRecorder(),
    spentTrace: () => watching.spentTrace(),
    clearTrace: () => watching.clearTrace(),
  };
}
