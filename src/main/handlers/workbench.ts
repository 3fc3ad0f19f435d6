import type { Application } from "../../lifecycle/app/application.ts";
import { describePlugin } from "../../lifecycle/app/describe-plugin.ts";
import { startNewEngine } from "../../lifecycle/app/new-engine.ts";
import { replayDiffs } from "../../lifecycle/workflows/replay/replay.ts";
import type { workbenchRequests } from "../../preload/calls/workbench.ts";
import type { Handlers } from "../../preload/contract.ts";
import { choosePath } from "../dialogs.ts";

export function workbenchHandlers(application: Application): Handlers<typeof workbenchRequests> {
  const { manager } = application;
  return {
    chooseEngineFolder: () =>
      choosePath({ title: "Choose an empty folder", properties: ["openDirectory", "createDirectory"] }),
    newEngine: ({ dir }) => startNewEngine(application, dir),
    choosePlugin: () => choosePath({ title: "Choose a plugin's folder", properties: ["openDirectory"] }),
    describePlugin: ({ path }) => describePlugin(path),
    reloadPlugins: async ({ sessionId }) => (await manager.open(sessionId)).reload(),
    answerTrust: ({ allow }) => application.trust.answer(allow),
    setBreakpoints: ({ breakpoints }) => application.setBreakpoints(breakpoints),
    resume: async ({ sessionId, how, edit, spanId }) =>
      (await manager.open(sessionId)).runner.stepper.resume(how, edit, spanId),
    preview: ({ sessionId, draft }) => application.previews.ofDraft(sessionId, draft),
    replay: ({ sessionId, turn, change }) => application.replay(sessionId, turn, change),
    replayDiffs: async ({ sessionId }) => replayDiffs(manager, await manager.open(sessionId)),
  };
}
