import { MissingEntryError, readPluginSource } from "../../lifecycle/formats/plugin/source.ts";
import { messageOf } from "../../lifecycle/support/errors.ts";
import { resolvePath } from "../../lifecycle/support/files.ts";
import { preview } from "../../lifecycle/workflows/replay/preview.ts";
import { replay, replayDiffs } from "../../lifecycle/workflows/replay/replay.ts";
import type { workbenchRequests } from "../../preload/calls/workbench.ts";
import type { Handlers } from "../../preload/contract.ts";
import type { Comparisons } from "../comparisons.ts";
import type { Desk } from "../desk.ts";
import { choosePath } from "../dialogs.ts";

export function workbenchHandlers(desk: Desk, comparisons: Comparisons): Handlers<typeof workbenchRequests> {
  const { host } = desk;
  let lastPreviewId: string | undefined;

  return {
    choosePlugin: () => choosePath({ title: "Choose a plugin's folder", properties: ["openDirectory"] }),
    describePlugin: ({ path }) =>
      readPluginSource(resolvePath(path, process.cwd())).then(
        (source) => ({ source }),
        (error: unknown) => ({
          problem: messageOf(error),
          candidates: error instanceof MissingEntryError ? error.candidates : [],
        }),
      ),
    answerTrust: ({ allow }) => desk.trust.answer(allow),
    setBreakpoints({ breakpoints }) {
      desk.breakpoints.clear();
      for (const breakpoint of breakpoints) desk.breakpoints.add(breakpoint);
    },
    resume: async ({ sessionId, how, edit }) => (await host.open(sessionId)).runner.stepper.resume(how, edit),
    async preview({ sessionId, draft }) {
      const made = await preview(host, await host.open(sessionId), draft);
      if (lastPreviewId) await host.delete(lastPreviewId);
      lastPreviewId = made.sessionId;
      return made;
    },
    replay: ({ sessionId, turn, change }) =>
      desk.keepingSessionsOpen(async () => {
        const { branch, done } = await replay(host, await host.open(sessionId), turn, change);
        await Promise.all([desk.select(branch.id), done]);
      }),
    replayDiffs: async ({ sessionId }) => replayDiffs(host, await host.open(sessionId)),

    scenarios: () => comparisons.scenarios(),
    comparedModel: () => comparisons.model(),
    compare: (request) => comparisons.run(request),
    cancelComparison: () => comparisons.cancel(),
    comparison: () => comparisons.result,
    exportComparison: ({ format }) => comparisons.export(format),
  };
}
