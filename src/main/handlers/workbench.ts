import type { Application } from "../../lifecycle/app/application.ts";
import { scenarioChoices } from "../../lifecycle/app/comparison-plan.ts";
import { describePlugin } from "../../lifecycle/app/describe-plugin.ts";
import { startNewEngine } from "../../lifecycle/app/new-engine.ts";
import { OUTPUTS } from "../../lifecycle/app/outputs.ts";
import type { Comparison } from "../../lifecycle/workflows/compare/compare.ts";
import { replayDiffs } from "../../lifecycle/workflows/replay/replay.ts";
import type { workbenchRequests } from "../../preload/calls/workbench.ts";
import type { Handlers } from "../../preload/contract.ts";
import { choosePath, saveAs } from "../dialogs.ts";

export function workbenchHandlers(application: Application): Handlers<typeof workbenchRequests> {
  const { manager, comparisons } = application;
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

    scenarios: scenarioChoices,
    comparedModel: () => comparisons.model(),
    compare: ({ scenario, setups }) => comparisons.run(scenario, setups),
    cancelComparison: () => comparisons.cancel(),
    comparisons: () => comparisons.kept.list(),
    comparison: ({ id }) => comparisons.kept.read(id),
    exportComparison: ({ id, format }) => saveComparison(comparisons.kept.read(id), format),
    deleteComparison: ({ id }) => comparisons.kept.delete(id),
  };
}

async function saveComparison(result: Comparison, format: "html" | "json"): Promise<void> {
  if (format === "json") return saveAs("comparison.json", OUTPUTS.comparison, JSON.stringify(result, undefined, 2));
  const { comparisonPage } = await import("../../report/page.tsx");
  return saveAs("comparison.html", OUTPUTS.page, comparisonPage(result));
}
