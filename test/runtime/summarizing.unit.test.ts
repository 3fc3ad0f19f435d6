import { expect } from "vitest";
import { MAX_INPUT_CHARS } from "../../src/lifecycle/domain/projection/limits.ts";
import { createSummarizingEngine } from "../../src/lifecycle/runtime/engines/summarizing.ts";
import { test } from "../support/home.ts";

test.for([
  [1_000_000, MAX_INPUT_CHARS],
  [128_000, 128_000 * 3],
])("under a budget of %i, a long history is summarized in pieces that fit", async ([tokenBudget, most], { home }) => {
  const history = Array.from({ length: 10_000 }, (_unused, index) => ({
    role: index % 2 === 0 ? "user" : "assistant",
    content: `<${index}> ${index === 5000 ? "😀".repeat(700_000) : "word ".repeat(40)}`,
  }));
  const prompts: string[] = [];
  const llm = { complete: async ({ messages }) => ({ text: `Summary ${prompts.push(messages[0].content)}.` }) };
  const engine = createSummarizingEngine({
    stateDir: home,
    transcript: async () => history,
    compactionSeconds: () => 180,
  } as any);

  const { result } = await engine.compact({ sessionId: "s", force: true, tokenBudget, runtimeContext: { llm } } as any);
  expect(result?.summary).toBe(`Summary ${prompts.length}.`);
  for (const [index, prompt] of prompts.entries()) {
    expect(Buffer.byteLength(prompt)).toBeLessThan(most);
    expect([prompt.isWellFormed(), prompt.includes(`Summary ${index}.`)]).toEqual([true, index > 0]);
  }
  expect(
    prompts
      .join("")
      .match(/(?<=<)\d+/g)
      ?.map(Number),
  ).toEqual([...history.keys()].slice(0, -2));
  expect(prompts.join("").split("😀")).toHaveLength(700_001);
  const { messages } = await engine.assemble({ sessionId: "s", messages: history } as any);
  expect(messages).toEqual([{ role: "compactionSummary", summary: result?.summary }, ...history.slice(-2)]);
});
