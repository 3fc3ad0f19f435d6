import { scenarioTextOf } from "../../lifecycle/workflows/scenario/from-session.ts";
import type { sessionRequests } from "../../preload/calls/sessions.ts";
import type { Handlers } from "../../preload/contract.ts";
import type { Comparisons } from "../comparisons.ts";
import type { Desk } from "../desk.ts";
import { saveAs } from "../dialogs.ts";

export function sessionHandlers(desk: Desk, comparisons: Comparisons): Handlers<typeof sessionRequests> {
  const { host, preferences } = desk;
  return {
    desk: async () => ({ ...(await desk.state()), comparing: comparisons.progress }),
    newSession: ({ from }) => (from === "demo" ? desk.runDemo() : desk.startSession()),
    diskUsage: () => host.diskUsage(),
    dismissProblem: () => desk.reporting(() => Promise.resolve()),
    keepLayout: ({ name, layout }) =>
      preferences.update({ layouts: { ...preferences.values.layouts, [name]: layout } }),
    selectSession: async ({ sessionId }) => {
      // A search also finds what is in the open file.
      await (sessionId === desk.shelf.file?.id ? desk.openFile(desk.shelf.file) : desk.select(sessionId));
    },
    deleteSession: ({ sessionId }) => desk.deleteSession(sessionId),
    saveScenario: async ({ sessionId }) => saveAs("scenario.json5", await scenarioTextOf(await host.open(sessionId))),
  };
}
