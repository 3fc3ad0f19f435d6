import { listFolder, resolveTyped } from "../lifecycle/app/folders.ts";
import { OUTPUTS } from "../lifecycle/app/outputs.ts";
import { Page } from "../lifecycle/app/page.ts";
import { Output } from "../lifecycle/support/output.ts";
import type { fileRequests } from "../preload/calls/files.ts";
import type { Handlers } from "../preload/contract.ts";
import type { FrontEnd } from "./front-end.ts";

export function fileHandlers(page: Page, frontEnd: FrontEnd): Handlers<typeof fileRequests> {
  const [{ manager }, { viewedFile }] = [page.app, page];
  let exporting: AbortController | undefined;
  return {
    openFile: (request) => page.openFile(request),
    listFolder: ({ path, filter }) => listFolder(path, filter),
    resolvePath: ({ path }) => resolveTyped(path),
    cancelOpening: () => viewedFile.cancel(),
    closeFile: ({ path }) => page.closeFile(path),

    previewExport: ({ sessionId, masks, ...range }) => manager.previewExport(sessionId, masks, range),
    exportRecording: ({ sessionId, masks }) =>
      frontEnd.save("recording.turnscope", (path) =>
        new Output(path, OUTPUTS.recording).replace((draft) => manager.export(sessionId, masks, draft)),
      ),
    async exportTraces({ sessionId, content, address }) {
      const { signal } = (exporting = new AbortController());
      const { exportShownTraces } = await import("../lifecycle/app/commands/export.ts");
      const send = (otlp: string): ReturnType<typeof exportShownTraces> =>
        exportShownTraces(manager, sessionId, { otlp, content }, signal);
      return address === undefined ? frontEnd.save("traces.jsonl", send) : send(address);
    },
    cancelExport: () => exporting?.abort(new Error("The export was cancelled.")),
  };
}
