import type { Application } from "../../lifecycle/app/application.ts";
import { OUTPUTS } from "../../lifecycle/app/outputs.ts";
import { Output } from "../../lifecycle/support/output.ts";
import type { fileRequests } from "../../preload/calls/files.ts";
import type { Handlers } from "../../preload/contract.ts";
import { chooseSavePath } from "../dialogs.ts";

export function fileHandlers(application: Application): Handlers<typeof fileRequests> {
  const { manager, viewedFile } = application;
  let exporting: AbortController | undefined;
  return {
    openFile: (request) => application.openFile(request),
    chooseFile: ({ to }) => application.chooseFile(to),
    cancelOpening: () => viewedFile.cancel(),
    closeFile: ({ path }) => application.closeFile(path),
    usualFolders: () => manager.files.usualFolders(),

    previewEngine: ({ prompt, ...trial }) => application.previews.ofFile(trial, prompt),
    continueFile: async (trial) => (await application.select((await viewedFile.startSession(trial)).id)).id,

    previewExport: ({ sessionId, masks, ...range }) => manager.previewExport(sessionId, masks, range),
    async exportRecording({ sessionId, masks }) {
      const target = await chooseSavePath("recording.turnscope");
      if (target === undefined) return undefined;
      return new Output(target, OUTPUTS.recording).replace((draft) => manager.export(sessionId, masks, draft));
    },
    async exportTraces({ sessionId, content, address }) {
      const { signal } = (exporting = new AbortController());
      const otlp = address ?? (await chooseSavePath("traces.jsonl"));
      const { exportShownTraces } = await import("../../lifecycle/app/commands/export.ts");
      return otlp === undefined ? undefined : exportShownTraces(manager, sessionId, { otlp, content }, signal);
    },
    cancelExport: () => exporting?.abort(new Error("The export was cancelled.")),
  };
}
