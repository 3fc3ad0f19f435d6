import { scenarioTextOf } from "../../lifecycle/scenario/from-session.ts";
import type { sessionRequests } from "../../preload/calls/sessions.ts";
import type { Comparisons } from "../comparisons.ts";
import { choosePath, saveAs } from "../dialogs.ts";
import type { Handlers } from "../../preload/contract.ts";
import type { Desk } from "../desk.ts";

export function sessionHandlers(desk: Desk, comparisons: Comparisons): Handlers<typeof sessionRequests> {
  const { host } = desk;
  return {
    desk: async () => ({ ...(await desk.state()), comparing: comparisons.progress }),
    async newSession({ from }) {
      if (from !== "file") return from === "demo" ? desk.runDemo() : desk.startSession();
      const file = await choosePath({ title: "Start from a session file", properties: ["openFile"] });
      if (file) await desk.startSession({}, file);
    },
    selectSession: async ({ sessionId }) => void (await desk.select(sessionId)),
    deleteSession: ({ sessionId }) => desk.deleteSession(sessionId),
    saveScenario: async ({ sessionId }) => saveAs("scenario.json5", await scenarioTextOf(await host.open(sessionId))),
  };
}
