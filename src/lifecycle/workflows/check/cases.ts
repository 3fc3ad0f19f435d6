import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { ScriptAction } from "../../domain/settings/script.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { SUBAGENT_METHODS } from "../../runtime/session/subagent.ts";
import type { Driver } from "./driver.ts";
import { chat, cjkChat, IMAGE, pictures, toolWork } from "./histories.ts";

export interface Case {
  /** Reports name it, so it never changes. */
  id: string;
  title: string;
  /** On top of the user's. */
  setup?: Partial<Setup>;
  history?: () => AgentMessage[];
  /** Resolves with the reason if the case does not apply to the engine. */
  play(driver: Driver): Promise<string | void>;
}

/** Only the offline model can be told what to do. */
const SCRIPTED = { modelSource: "offline" } as const;
const FIRST = "The deploy key is in vault path ops/42.";
const SECOND = "The change ticket is OPS-7731.";
const LAST = "Where is the deploy key?";

async function sayAll(driver: Driver, ...texts: string[]): Promise<void> {
  for (const text of texts) await driver.say(text);
}

const run = (word: string): ScriptAction => ({ tool: "exec_command", arguments: { cmd: `echo ${word}` } });

export const CASES: Case[] = [
  { id: "empty-history", title: "An empty history", play: (driver) => sayAll(driver, FIRST, SECOND, LAST) },
  {
    id: "long-history",
    title: "A long history, over the budget",
    setup: { tokenBudget: 48_000 },
    history: () => chat(500),
    play: (driver) => sayAll(driver, FIRST, LAST),
  },
  {
    id: "tool-heavy",
    title: "Tool-heavy turns",
    setup: { ...SCRIPTED, tokenBudget: 14_000 },
    history: () => toolWork(15),
    async play(driver) {
      await driver.say("Run both checks.", { script: [run("first"), run("second"), { text: "Both passed." }] });
      await driver.say("Run the last check.", { script: [run("third"), { text: "That passed too." }] });
      await driver.say("Did every check pass?");
    },
  },
  {
    id: "cjk",
    title: "Japanese, Chinese and Korean",
    setup: { tokenBudget: 8000 },
    history: () => cjkChat(40),
    play: (driver) => sayAll(driver, "締め切りは3月14日です。", "締め切りはいつですか？"),
  },
  {
    id: "images",
    title: "Images",
    history: pictures,
    async play(driver) {
      await driver.say("Here is the new banner.", { images: [IMAGE] });
      await driver.say("What colour is the banner?");
    },
  },
  {
    id: "tiny-budget",
    title: "A tiny budget",
    setup: { tokenBudget: 1000 },
    history: () => chat(20),
    play: (driver) => sayAll(driver, FIRST, LAST),
  },
  {
    id: "failed-turn",
    title: "A failed turn, then its retry",
    setup: SCRIPTED,
    async play(driver) {
      await driver.say(FIRST);
      await driver.say(SECOND, { script: [{ error: "The model is unavailable." }], status: "failed" });
      await sayAll(driver, SECOND, LAST);
    },
  },
  {
    id: "aborted-turn",
    title: "An aborted turn",
    setup: SCRIPTED,
    async play(driver) {
      await driver.say(FIRST);
      await driver.sayAndStop("Write the whole migration plan.");
      await sayAll(driver, SECOND, LAST);
    },
  },
  {
    id: "restart",
    title: "A restart",
    async play(driver) {
      await sayAll(driver, FIRST, SECOND);
      await driver.restart();
      await driver.say(LAST);
    },
  },
  {
    id: "repeated-commit",
    title: "A repeated commit",
    async play(driver) {
      await sayAll(driver, FIRST, SECOND);
      return (await driver.commitAgain()) ? driver.say(LAST) : "the engine was not given a commitTurn";
    },
  },
  {
    id: "forced-compaction",
    title: "Forced compaction",
    // The history fits the budget, but not what is usable of it.
    setup: { tokenBudget: 16_000 },
    history: () => chat(80),
    play: (driver) => sayAll(driver, "/compact", FIRST, "/compact", LAST),
  },
  {
    id: "delegated-compaction",
    title: "Forced compaction on the built-in runtime",
    // This runtime asks even an engine that does not own compaction.
    setup: { runtime: "openclaw", compaction: "engine-first" },
    history: () => chat(40),
    play: (driver) => sayAll(driver, FIRST, "/compact", LAST),
  },
  {
    id: "subagents",
    title: "Sub-agents that end, and one that fails to start",
    async play(driver) {
      const { engine } = driver.session.runner.plugins;
      if (!SUBAGENT_METHODS.some((method) => method in engine)) return "the engine has no sub-agent methods";
      return sayAll(driver, FIRST, "/subagent", "/subagent fork swept", "/subagent fork failed", LAST);
    },
  },
  {
    id: "determinism",
    title: "The same input twice",
    history: () => chat(10),
    async play(driver) {
      await driver.say(FIRST);
      await driver.say(LAST, { dryRun: true, status: "interrupted" });
      await driver.say(LAST);
    },
  },
];
