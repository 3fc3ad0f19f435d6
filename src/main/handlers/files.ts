import { parseCommand } from "../../lifecycle/domain/turn/commands.ts";
import type { Session } from "../../lifecycle/runtime/session/session.ts";
import { InputError } from "../../lifecycle/support/errors.ts";
import type { fileRequests } from "../../preload/calls/files.ts";
import type { Handlers, Request } from "../../preload/contract.ts";
import type { Desk } from "../desk.ts";
import { chooseFile, chooseSavePath } from "../dialogs.ts";

export function fileHandlers(desk: Desk): Handlers<typeof fileRequests> {
  const { host, shelf } = desk;
  let lastPreviewId: string | undefined;

  function startFromFile({ before, change }: Request<"continueFile">, disposable?: true): Promise<Session> {
    const initial = { title: `From ${shelf.file?.title}`, pins: shelf.file?.pins ?? [], disposable };
    return host.start({ ...initial, setup: { ...shelf.setup, ...change } }, shelf.pointAt(before));
  }

  return {
    openFile: (request) => desk.openFile(request),
    async chooseFile({ to }) {
      const chosen = await chooseFile(to === "pair" ? "Pair a session with its Codex rollout" : undefined);
      if (chosen === undefined) return;
      if (to === "open") return desk.openFile({ path: chosen });
      const { path, session } = shelf.pointAt(undefined);
      await desk.openFile({ path, session, pairedWith: chosen });
    },
    cancelOpening: () => shelf.cancel(),
    closeFile: ({ path }) => desk.closeFile(path),
    usualFolders: () => host.files.usualFolders(),

    async previewEngine({ prompt, ...trial }) {
      if (parseCommand(prompt)) throw new InputError("A command assembles nothing. Type a message as the next prompt.");
      if (lastPreviewId) await host.delete(lastPreviewId);
      lastPreviewId = undefined;
      const session = await startFromFile(trial, true);
      lastPreviewId = session.id;
      try {
        return { sessionId: session.id, rootId: (await session.submit(prompt, { dryRun: true })).spanId };
      } finally {
        await host.closeSession(session.id);
      }
    },
    continueFile: async (trial) => void (await desk.select((await startFromFile(trial)).id)),

    previewExport: ({ sessionId, masks, ...range }) => host.previewExport(sessionId, masks, range),
    async exportRecording({ sessionId, masks }) {
      const target = await chooseSavePath("recording.turnscope");
      return target === undefined ? undefined : host.export(sessionId, masks, target);
    },
  };
}
