import { commitsTurns } from "../../domain/engine/capabilities.ts";
import type { ContextEngine } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { ScriptAction } from "../../domain/settings/script.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { SUBAGENT_METHODS } from "../../runtime/session/subagent.ts";
import type { ScenarioStep } from "../scenario/scenario.ts";
import { chat, cjkChat, IMAGE, pictures, toolWork } from "./histories.ts";

/** A scenario, so that whatever fails in it can be made smaller, saved and run again. */
export interface Case {
  /** Reports and baselines name it. */
  id: string;
  title: string;
  /** On top of the user's. */
  setup?: Partial<Setup>;
  history?: () => AgentMessage[];
  steps: ScenarioStep[];
  /** The reason, if the case does not apply to this engine. */
  skips?(engine: ContextEngine): string | undefined;
}

/** Only the offline model can be told what to do. */
const SCRIPTED = { modelSource: "offline" } as const;
const FIRST = { say: "The deploy key is in vault path ops/42." };
const SECOND = { say: "The change ticket is OPS-7731." };
const LAST = { say: "Where is the deploy key?" };
const COMPACT = { say: "/compact" };
const CUT_SHORT = { status: "interrupted" } as const;

const run = (word: string): ScriptAction => ({ tool: "exec_command", arguments: { cmd: `echo ${word}` } });

export const CASES: Case[] = [
  { id: "empty-history", title: "An empty history", steps: [FIRST, SECOND, LAST] },
  {
    id: "long-history",
    title: "A long history, over the budget",
    setup: { tokenBudget: 48_000 },
    history: () => chat(500),
    steps: [FIRST, LAST],
  },
  {
    id: "tool-heavy",
    title: "Tool-heavy turns",
    setup: { ...SCRIPTED, tokenBudget: 14_000 },
    history: () => toolWork(15),
    steps: [
      { say: "Run both checks.", model: [run("first"), run("second"), { text: "Both passed." }] },
      { say: "Run the last check.", model: [run("third"), { text: "That passed too." }] },
      { say: "Did every check pass?" },
    ],
  },
  {
    id: "cjk",
    title: "Japanese, Chinese and Korean",
    setup: { tokenBudget: 8000 },
    history: () => cjkChat(40),
    steps: [{ say: "締め切りは3月14日です。" }, { say: "締め切りはいつですか？" }],
  },
  {
    id: "images",
    title: "Images",
    history: pictures,
    steps: [{ say: "Here is the new banner.", attached: [IMAGE] }, { say: "What colour is the banner?" }],
  },
  {
    id: "tiny-budget",
    title: "A tiny budget",
    setup: { tokenBudget: 1000 },
    history: () => chat(20),
    steps: [FIRST, LAST],
  },
  {
    id: "failed-turn",
    title: "A failed turn, then its retry",
    setup: SCRIPTED,
    steps: [
      FIRST,
      { ...SECOND, model: [{ error: "The model is unavailable." }], expect: { status: "failed" } },
      SECOND,
      LAST,
    ],
  },
  {
    id: "aborted-turn",
    title: "An aborted turn",
    setup: SCRIPTED,
    steps: [FIRST, { say: "Write the whole migration plan.", disturb: "stop", expect: CUT_SHORT }, SECOND, LAST],
  },
  { id: "restart", title: "A restart", steps: [FIRST, SECOND, { ...LAST, disturb: "restart" }] },
  {
    id: "repeated-commit",
    title: "A repeated commit",
    steps: [FIRST, SECOND, { ...LAST, disturb: "commit-again" }],
    skips: (engine) => (commitsTurns(engine) ? undefined : "the engine was not given a commitTurn"),
  },
  {
    id: "forced-compaction",
    title: "Forced compaction",
    // The history fits the budget, but not what is usable of it.
    setup: { tokenBudget: 16_000 },
    history: () => chat(80),
    steps: [COMPACT, FIRST, COMPACT, LAST],
  },
  {
    id: "delegated-compaction",
    title: "Forced compaction on the built-in runtime",
    // This runtime asks even an engine that does not own compaction.
    setup: { runtime: "openclaw", compaction: "engine-first" },
    history: () => chat(40),
    // With no turn between two, a window that merely slides cannot pass for a compaction.
    steps: [FIRST, COMPACT, COMPACT, LAST],
  },
  {
    id: "subagents",
    title: "Sub-agents that end, and one that fails to start",
    steps: [FIRST, { say: "/subagent" }, { say: "/subagent fork swept" }, { say: "/subagent fork failed" }, LAST],
    skips: (engine) =>
      SUBAGENT_METHODS.some((method) => method in engine) ? undefined : "the engine has no sub-agent methods",
  },
  {
    id: "determinism",
    title: "The same input twice",
    history: () => chat(10),
    steps: [FIRST, { ...LAST, disturb: "hold-back", expect: CUT_SHORT }, LAST],
  },
];
