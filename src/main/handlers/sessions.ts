import type { Application } from "../../lifecycle/app/application.ts";
import { OUTPUTS } from "../../lifecycle/app/outputs.ts";
import { scenarioTextOf } from "../../lifecycle/workflows/scenario/from-session.ts";
import type { sessionRequests } from "../../preload/calls/sessions.ts";
import type { Handlers } from "../../preload/contract.ts";
import { saveAs } from "../dialogs.ts";

export function sessionHandlers(application: Application): Handlers<typeof sessionRequests> {
  const { manager, preferences } = application;
  return {
    state: () => application.state(),
    newSession: ({ from }) => (from === "demo" ? application.runDemo() : application.startSession()),
    diskUsage: () => manager.diskUsage(),
    dismissProblem: () => application.dismissProblem(),
    keepLayout: ({ name, layout }) =>
      preferences.update({ layouts: { ...preferences.values.layouts, [name]: layout } }),
    selectSession: ({ sessionId }) => application.show(sessionId),
    deleteSession: ({ sessionId }) => application.deleteSession(sessionId),
    saveScenario: async ({ sessionId }) =>
      saveAs("scenario.json5", OUTPUTS.scenario, await scenarioTextOf(await manager.open(sessionId))),
  };
}
