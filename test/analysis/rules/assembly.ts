import { onTestFinished } from "vitest";
import { chat, cjkChat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { assistant, user } from "../../support/trials.ts";
import { startWitness } from "../../support/witness.ts";
import { ASKED_TWICE, assembling, CAPPED, STOPPED_TURN, TOOL_TURN, TWO_TURNS, type RuleTrials } from "./engines.ts";

const onServerThatReads = (inputTokens: number) => async (session) => {
  const witness = await startWitness();
  onTestFinished(() => witness.close());
  witness.plan({ inputTokens });
  await session.configure({ modelSource: "endpoint", baseUrl: witness.baseUrl, model: "qwen3" });
};

export const ASSEMBLY: RuleTrials = {
  "recent-turn-missing": {
    triggers: [
      {
        engine: assembling("messages.slice(0, 2)"),
        history: chat(2),
        is: "error engine",
        says: /lacks the previous exchange, which began “Review 2/,
        at: "Review 2",
      },
    ],
    nearMiss: { engine: assembling("messages.slice(-2)"), history: chat(2) },
  },
  "duplicated-history": {
    triggers: [
      {
        engine: assembling("[messages[0], ...messages]"),
        history: [user("Delete the cache"), assistant("Done.")],
        is: "error engine",
        says: /“Delete the cache”, 2 times for 1 in the transcript/,
        at: "Delete the cache",
      },
    ],
    nearMiss: { engine: "", history: [user("Go on"), assistant("Done."), user("Go on"), assistant("Done.")] },
  },
  "duplicated-prompt": {
    triggers: [
      {
        engine: assembling(`[...messages, { role: "user", content: "[Mon 09:00] " + prompt }]`),
        is: "warning engine",
        says: /reaches the model twice/,
        at: "[Mon 09:00] The first question",
      },
      {
        engine: assembling(`[...messages, { role: "user", content: prompt }]`),
        is: "warning engine",
        says: /Turnscope removes that copy, but OpenClaw would send both/,
      },
    ],
    nearMiss: { engine: "", steps: ["Go on", ["Go on", { script: [{ error: "Down" }] }], "Go on"] },
  },
  "broken-tool-pair": {
    triggers: [
      {
        engine: assembling("messages.slice(2)"),
        history: TOOL_TURN,
        is: "error engine",
        says: /the result of call_1 has no call before it/,
        at: "the real text",
      },
    ],
    nearMiss: { engine: "", history: [...STOPPED_TURN, ...TOOL_TURN] },
  },
  "invented-result": {
    triggers: [
      {
        engine: assembling(`messages.with(2, { ...messages[2], isError: true, content: "missing result" })`),
        history: TOOL_TURN,
        is: "error engine",
        says: /replaces 1 real tool result with an error, such as “missing result” for call_1/,
        at: "missing result",
      },
    ],
    nearMiss: {
      engine: assembling(
        `messages.with(2, { role: "toolResult", toolCallId: "call_2", isError: true, content: "missing result" })`,
      ),
      history: [...STOPPED_TURN, ...TOOL_TURN],
    },
  },
  "not-deterministic": {
    triggers: [
      {
        engine: assembling("messages", "{ systemPromptAddition: `Call ${state.calls++}` }"),
        steps: ASKED_TWICE,
        is: "error engine",
        says: /a different systemPromptAddition/,
        at: "assemble",
      },
    ],
    nearMiss: { engine: assembling("messages", "{ systemPromptAddition: prompt }"), steps: ASKED_TWICE },
  },
  "over-budget": {
    triggers: [
      {
        engine: "",
        setup: CAPPED,
        history: chat(20),
        is: "error engine",
        says: /2,\d{3} tokens, over the budget of 2,000/,
      },
      { engine: "", setup: CAPPED, history: chat(12), is: "warning engine", says: /over the 1,000 that are usable/ },
      {
        setup: { tokenBudget: 1000 },
        steps: [["Tell me all", { script: [{ text: "word ".repeat(1500) }] }], "And then?"],
        is: "warning codex",
        says: /over the budget of 1,000, and nothing compacted it/,
        at: "request",
      },
    ],
    nearMiss: { engine: "", setup: CAPPED, history: chat(8) },
  },
  "estimate-drift": {
    triggers: [
      {
        engine: assembling(
          "messages",
          "{ estimatedTokens: JSON.stringify(messages.map((each) => each.content)).length / 4 }",
        ),
        history: cjkChat(5),
        is: "warning engine",
        says: /estimated \d+ tokens for messages that count \d+, and the runtime added [\d,]+ of its own/,
      },
    ],
    nearMiss: { engine: "", history: chat(5) },
  },
  "broken-character": {
    triggers: [
      {
        engine: assembling("[{ role: 'user', content: 'Good 😀'.slice(0, 6) }, ...messages]"),
        is: "warning engine",
        says: /^Message 1 of the assembly has half a character.*“Good �”/,
        at: "Good",
      },
    ],
    nearMiss: { engine: assembling("[{ role: 'user', content: 'Good 😀' }, ...messages]") },
  },
  "input-truncated": {
    triggers: [
      {
        steps: [onServerThatReads(4096), "The first question"],
        is: "error model",
        says: /^The request had about [\d,]+ tokens, and the model's server says that it read 4,096/,
        at: "request",
      },
    ],
    nearMiss: { steps: [onServerThatReads(7000), "The first question"] },
  },
  "unstable-prefix": {
    triggers: [
      {
        engine: assembling("messages", "{ systemPromptAddition: `Turn ${state.calls++}` }"),
        steps: TWO_TURNS,
        is: "warning engine",
        says: /^systemPromptAddition changed with no compaction/,
      },
      {
        engine: assembling("messages.with(0, { role: 'user', content: `Seen ${state.calls++} times` })"),
        setup: { projection: "structured" },
        history: chat(2),
        steps: TWO_TURNS,
        is: "warning engine",
        says: /^Message 1 of the assembly changed to user “Seen 1 times”.* \d+ tokens of the previous request could not be reused/,
        at: "request",
      },
    ],
    nearMiss: {
      engine: assembling("messages", `{ systemPromptAddition: "Be brief" }`),
      setup: { projection: "structured" },
      history: chat(2),
      steps: TWO_TURNS,
    },
  },
};
