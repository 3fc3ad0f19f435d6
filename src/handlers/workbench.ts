import { describePlugin } from "../lifecycle/app/describe-plugin.ts";
import { startNewEngine } from "../lifecycle/app/new-engine.ts";
import { Page } from "../lifecycle/app/page.ts";
import { replayDiffs } from "../lifecycle/workflows/replay/replay.ts";
import type { workbenchRequests } from "../preload/calls/workbench.ts";
import type { Handlers } from "../preload/contract.ts";

export function workbenchHandlers(page: Page): Handlers<typeof workbenchRequests> {
  const { manager, trust } = page.app;
  return {
    newEngine: ({ dir }) => startNewEngine(page, dir),
    describePlugin: ({ path }) => describePlugin(path),
    reloadPlugins: async ({ sessionId }) => (await manager.open(sessionId)).reload(),
    answerTrust: ({ allow }) => trust.answer(allow),
    setBreakpoints: ({ breakpoints }) => page.app.setBreakpoints(breakpoints),
    resume: async ({ sessionId, how, edit, spanId }) =>
      (await manager.open(sessionId)).runner.stepper.resume(how, edit, spanId),
    preview: (departure) => page.previews.of(departure),
    goOn: ({ pauseAfter, ...departure }) => page.goOn(departure, pauseAfter),
    replayDiffs: async ({ sessionId }) => replayDiffs(manager, await manager.open(sessionId)),
  };
}
