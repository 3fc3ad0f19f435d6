import { Driver } from "../../../src/lifecycle/workflows/check/driver.ts";
import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { assistant, call, result, user, type Trial } from "../../support/trials.ts";

interface Trigger extends Trial {
  /** Its severity and blame. */
  is: string;
  says: RegExp;
  /** The text of the row that its link selects or, where it selects none, the kind of the step. */
  at?: string;
}
export type RuleTrials = Record<string, { triggers: Trigger[]; nearMiss: Trial }>;

export const TWO_TURNS = ["The first question", "The second question"];
export const THREE_TURNS = [...TWO_TURNS, "The third question"];
export const TOOL_TURN = [user("Read it"), call("call_1"), result("call_1", "the real text"), assistant("It is read.")];
export const STOPPED_TURN = [user("Read the other"), call("call_2"), assistant("")];
export const ASKED_TWICE: Trial["steps"] = [["Again?", { dryRun: true }], "Again?"];
export const OWNS = "info: { ...info, ownsCompaction: true },";
export const SUMMARY = `{ role: "compactionSummary", summary: "What came before" }`;

export const assembling = (messages: string, more = "{}") =>
  `assemble: async ({ messages, prompt }) => assembly(${messages}, ${more}),`;
export const onPrompt = (returned: string) => `api.on("before_prompt_build", () => (${returned}));`;
export const toolNamed = (name: string) =>
  `api.registerTool({ name: "${name}", description: "Recalls", parameters: { type: "object" }, execute() {} });`;
export const inEpoch = (epoch: string) =>
  assembling("messages", `{ contextProjection: { mode: "thread_bootstrap", epoch: ${epoch} } }`);
/** An engine whose compaction puts the value of `summary` in place of all but the last turn. */
export const summarizingAs = (summary: string) => `${OWNS}
  ${assembling(`state.summary ? [{ role: "compactionSummary", summary: state.summary }, ...messages.slice(18)] : messages`)}
  async compact({ runtimeContext: { llm } }) {
    const ask = async () => (await llm.complete({ messages: [{ role: "user", content: "Summarize" }] })).text;
    state.summary = ${summary};
    return { ok: true, compacted: true };
  },`;
export const compacting = (engine: string): Trial => ({ engine, history: chat(10), steps: ["/compact"] });
export const commitAgain = async (session) => {
  const driver = new Driver(undefined!, session, new AbortController().signal);
  await driver.say("The first question");
  await driver.commitAgain();
};
export const DECLINING = `compact: async () => ({ ok: true, compacted: false, reason: "under target", result: { tokensBefore: 70 } }),`;
export const CAPPED = { tokenBudget: 2000 };
