import type { Application } from "../../lifecycle/app/application.ts";
import type { healthRequests } from "../../preload/calls/health.ts";
import type { Handlers } from "../../preload/contract.ts";
import { chooseFolders } from "../dialogs.ts";

export function healthHandlers({ health }: Application): Handlers<typeof healthRequests> {
  return {
    health: (query) => health.status(query),
    scan: ({ search }) => health.start(search),
    cancelScan: () => health.cancel(),
    async chooseScanFolders() {
      const folders = await chooseFolders("Choose the folders to scan");
      if (folders.length > 0) await health.setFolders(folders);
    },
    scanUsualFolders: () => health.setFolders([]),
  };
}
