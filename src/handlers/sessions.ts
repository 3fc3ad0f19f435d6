import { OUTPUTS } from "../lifecycle/app/outputs.ts";
import { Page } from "../lifecycle/app/page.ts";
import { scenarioTextOf } from "../lifecycle/workflows/scenario/from-session.ts";
import type { sessionRequests } from "../preload/calls/sessions.ts";
import type { Handlers } from "../preload/contract.ts";
import { saveText, type FrontEnd } from "./front-end.ts";

export function sessionHandlers(page: Page, frontEnd: FrontEnd): Handlers<typeof sessionRequests> {
  const { manager, preferences } = page.app;
  return {
    state: () => page.state(),
    newSession: ({ from }) => (from === "demo" ? page.runDemo() : page.startSession()),
    diskUsage: () => manager.diskUsage(),
    dismissProblem: () => page.dismissProblem(),
    keepLayout: ({ name, layout }) =>
      preferences.update({ layouts: { ...preferences.values.layouts, [name]: layout } }),
    selectSession: ({ sessionId }) => page.show(sessionId),
    deleteSession: ({ sessionId }) => page.app.deleteSession(sessionId),
    saveScenario: async ({ sessionId }) =>
      saveText(frontEnd, "scenario.json5", OUTPUTS.scenario, await scenarioTextOf(await manager.open(sessionId))),
  };
}
