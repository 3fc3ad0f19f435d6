import { shell } from "electron";
import type { QueryArgs } from "../lifecycle/analysis/queries.ts";
import { describeAccount, signInWithChatGpt, signInWithKey } from "../lifecycle/harness/codex/account.ts";
import { MissingEntryError, readPluginSource, resolvePath } from "../lifecycle/plugins/source.ts";
import { scenarioTextOf } from "../lifecycle/scenario/from-session.ts";
import { messageOf, parseInput } from "../lifecycle/support/errors.ts";
import { preview } from "../lifecycle/workbench/preview.ts";
import { replay, replayDiffs } from "../lifecycle/workbench/replay.ts";
import { windowQueries, type Handlers, type WindowQuery } from "../preload/contract.ts";
import { Comparisons } from "./comparisons.ts";
import type { Desk } from "./desk.ts";
import { choosePath, saveAs } from "./dialogs.ts";

/** Connects each call of the contract to the library. */
export function createHandlers(desk: Desk): Handlers {
  const { host, preferences } = desk;
  const comparisons = new Comparisons(desk);
  let lastPreviewId: string | undefined;

  return {
    desk: async () => ({ ...(await desk.state()), comparing: comparisons.progress }),
    query: ({ sessionId, name, args }) =>
      host.query(sessionId, name, parseInput<unknown>(windowQueries[name], args, name) as QueryArgs<WindowQuery>),

    async newSession({ from }) {
      if (from !== "file") return from === "demo" ? desk.runDemo() : desk.startSession();
      const file = await choosePath({ title: "Start from a session file", properties: ["openFile"] });
      if (file) await desk.startSession({}, file);
    },
    selectSession: async ({ sessionId }) => void (await desk.select(sessionId)),
    deleteSession: ({ sessionId }) => desk.deleteSession(sessionId),
    saveScenario: async ({ sessionId }) => saveAs("scenario.json5", await scenarioTextOf(await host.open(sessionId))),
    async submit({ sessionId, text }) {
      const session = await host.open(sessionId);
      session.runner.stepper.breakpoints = desk.breakpoints;
      await session.submit(text);
    },
    stop: async ({ sessionId }) => (await host.open(sessionId)).stop(),
    async configure({ sessionId, change }) {
      await (await host.open(sessionId)).configure(change);
      await preferences.update({ setup: { ...preferences.values.setup, ...change } });
    },
    setPins: async ({ sessionId, pins }) => (await host.open(sessionId)).setPins(pins),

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
    compare: (request) => comparisons.run(request),
    cancelComparison: () => comparisons.cancel(),
    comparison: () => comparisons.result,
    exportComparison: ({ format }) => comparisons.export(format),

    account: ({ action }) =>
      host.withCodex(preferences.values.setup, async (lease) => {
        if (action === "chatgpt") await signInWithChatGpt(lease, openHttps);
        if (action === "key") await signInWithKey(lease, preferences.values.setup.apiKeyEnv);
        if (action === "sign-out") await lease.call("account/logout", undefined);
        return describeAccount(lease);
      }),
  };
}

async function openHttps(url: string): Promise<void> {
  if (URL.parse(url)?.protocol !== "https:") throw new Error("Codex gave a sign-in address that is not https");
  await shell.openExternal(url);
}
