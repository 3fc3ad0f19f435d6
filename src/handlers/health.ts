import type { Application } from "../lifecycle/app/application.ts";
import type { healthRequests } from "../preload/calls/health.ts";
import type { Handlers } from "../preload/contract.ts";

export function healthHandlers({ health }: Application): Handlers<typeof healthRequests> {
  return {
    health: (query) => health.status(query),
    scan: ({ search }) => health.start(search),
    cancelScan: () => health.cancel(),
    setFolders: ({ folders }) => health.setFolders(folders),
  };
}
