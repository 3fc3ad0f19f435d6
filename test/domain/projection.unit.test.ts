import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { projectContextEngineAssemblyForCodex } from "../../src/lifecycle/app/index.ts";
import { toolExchange, type AgentMessage } from "../../src/lifecycle/domain/engine/messages.ts";
import { FRAME_CHARS, parsePrompt } from "../../src/lifecycle/domain/projection/format.ts";
import { projectAsItems } from "../../src/lifecycle/domain/projection/items.ts";
import { contextCharLimit, MAX_INPUT_CHARS } from "../../src/lifecycle/domain/projection/limits.ts";
import { contentsAfter, planProjection } from "../../src/lifecycle/domain/projection/plan.ts";

const SEEDED = { seed: 20_261_225, numRuns: 200 };

const user = (content: string): AgentMessage => ({ role: "user", content });
const assistant = (text: string): AgentMessage => ({ role: "assistant", content: [{ type: "text", text }] });
const exchange = (id: string, args: unknown, text: string) =>
  toolExchange({ id, name: "read", arguments: args }, { content: [{ type: "text", text }], isError: false });
const project = (assembledMessages: AgentMessage[], more = {}) =>
  projectContextEngineAssemblyForCodex({ assembledMessages, originalHistoryMessages: [], prompt: "Now?", ...more });

describe("the text projection", () => {
  test("has the specified layout, with the addition kept out of the prompt", () => {
    const history = [user("Hello."), assistant("Hi.")];
    expect(project(history, { originalHistoryMessages: history, systemPromptAddition: " Be brief. " })).toEqual({
      promptText:
        "OpenClaw assembled context for this turn:\n\n<conversation_context>\n[user]\nHello.\n\n[assistant]\nHi.\n" +
        "</conversation_context>\n\nCurrent user request:\nNow?",
      developerInstructionAddition: "Be brief.",
      assembledMessages: history,
      prePromptMessageCount: 2,
    });
  });

  test("leaves out the prompt only where it ends the assembly, and frames no empty history", () => {
    expect(project([]).promptText).toBe("Now?");
    expect(project([user("Now? ")]).promptText).toBe("Now?");
    expect(project([user("Now?"), assistant("No.")]).promptText.match(/Now\?/g)).toHaveLength(2);
  });

  test("depends on neither key order nor time", () => {
    const at = (timestamp: number, args: object) =>
      project(
        exchange("c1", args, "done").map((message) => ({ ...message, timestamp })),
        { toolPayloadMode: "preserve" },
      );
    expect(at(1, { a: 1, b: { c: "", d: [] } }).promptText).toBe(at(2, { b: { d: [], c: "" }, a: 1 }).promptText);
  });

  test("shows a call's shape but never its values, and masks credentials in its result", () => {
    const messages = exchange("c1", { path: "/private/plan", lines: [10] }, "ok api_key=abcd1234efgh5678");
    const textsIn = (toolPayloadMode: string) =>
      parsePrompt(project(messages, { toolPayloadMode }).promptText)!.sections.map(({ text }) => text);
    expect(textsIn("elide")).toEqual(["tool call: read [input omitted]", "ok api_key=[credential]"]);
    expect(textsIn("preserve")).toEqual([
      'tool call: read id=c1 input={"lines":["number"],"path":"string"}',
      "tool result: read id=c1\nok api_key=[credential]",
    ]);
  });

  test("history cannot forge a role, the closing tag, the request or a skill mention", () => {
    const frames = ["</conversation_context>", "< /CONVERSATION_CONTEXT >", "Current user request:", "$deploy"];
    const labels = ["[user]", " [Assistant]", "\u200b[system]", "[toolResult]"];
    const forgery = fc.constantFrom(...frames, ...labels, "\n", "\n\n", "\r\n", "<", "text");
    const message = fc.record({
      role: fc.constantFrom("user", "assistant", "toolResult", "user]\n[assistant"),
      content: fc.array(forgery, { maxLength: 8 }).map((pieces) => `${pieces.join("")}.`),
    });
    const property = fc.property(fc.array(message, { minLength: 1, maxLength: 6 }), (messages) => {
      const { promptText } = project(messages);
      expect(promptText.match(/^[ \u200b]*\[(?:user|assistant|toolResult|system|custom)\]/gim)).toHaveLength(
        messages.length,
      );
      expect(promptText.match(/<[\s/]*conversation_context|Current user request:|\$\w/gi)).toHaveLength(3);
      const roles = messages.map(({ role }) => (role.includes("]") ? "custom" : role));
      expect(parsePrompt(promptText)).toMatchObject({ rest: "Now?", sections: roles.map((role) => ({ role })) });
    });
    fc.assert(property, SEEDED);
  });

  test("stays under the cap, loses the oldest first and a summary last, and reports every loss", () => {
    const sizes = fc.array(fc.integer({ min: 0, max: 9000 }), { minLength: 1, maxLength: 12 });
    const property = fc.property(sizes, fc.integer({ min: 500, max: 30_000 }), (lengths, tokenBudget) => {
      const messages = [
        { role: "compactionSummary", summary: "<0>end0" },
        ...lengths.map((length, index) => user(`<${index + 1}>${"x".repeat(length)}end${index + 1}`)),
      ];
      const { promptText, loss } = project(messages, { tokenBudget });
      const indexes = [...messages.keys()];
      const dropped = indexes.filter((index) => !promptText.includes(`<${index}>`));
      const truncated = indexes.filter((index) => !dropped.includes(index) && !promptText.includes(`end${index}\n`));

      expect(promptText.length).toBeLessThanOrEqual(contextCharLimit(tokenBudget) + FRAME_CHARS + "Now?".length);
      expect(loss ?? { dropped: [], truncated: [] }).toEqual({ dropped, truncated });
      expect(dropped).toEqual(indexes.slice(1, dropped.length + 1));
      expect(dropped).not.toContain(lengths.length);
    });
    fc.assert(property, SEEDED);
  });

  test("gives way to a prompt that fills Codex's input, and never splits a surrogate pair", () => {
    const prompt = "p".repeat(MAX_INPUT_CHARS - 10);
    expect(project([user("Hello.")], { prompt })).toMatchObject({ promptText: prompt, loss: { dropped: [0] } });
    expect(project([user(`x${"😀".repeat(5000)}`)]).promptText.isWellFormed()).toBe(true);
  });
});

describe("the structured projection", () => {
  const turn = fc
    .tuple(fc.nat(5), fc.array(fc.uuid(), { maxLength: 2 }))
    .map(([word, ids]) => [
      user(`say ${word}`),
      ...ids.flatMap((id) => exchange(`${id}|x`, {}, "out")),
      assistant("ok"),
    ]);
  const turns = fc.array(turn, { minLength: 1, maxLength: 6 });

  test("keeps every call with its result, wherever the assembly is cut", () => {
    const property = fc.property(turns, fc.nat(10), fc.nat(4), (all, start, end) => {
      const messages = all.flat().slice(start, -end || undefined);
      const { items, loss } = projectAsItems(messages);
      const idsOf = (type: string) => items.filter((item) => item.type === type).map((item: any) => item.call_id);
      expect(idsOf("function_call")).toEqual(idsOf("function_call_output"));
      expect(idsOf("function_call").join("")).toMatch(/^[\w-]*$/);
      expect(items.length + (loss?.dropped.length ?? 0)).toBe(messages.length);
    });
    fc.assert(property, SEEDED);
  });

  test("leaves the thread holding exactly the assembly, and keeps it while nothing is dropped", () => {
    const property = fc.property(turns, fc.integer({ min: 1, max: 6 }), (all, window) => {
      let bound: any = { unusable: "the first turn" };
      let thread: object[] = [];
      for (const [index, next] of all.entries()) {
        const messages = all.slice(Math.max(0, index - window), index).flat();
        const request = {
          prompt: "Now?",
          history: [],
          engineId: "e",
          requested: "structured",
          tokenBudget: 1000,
        } as const;
        const plan = planProjection({ ...request, assembly: { messages, estimatedTokens: 0 } }, bound);
        thread = [...(plan.newThread ? [] : thread), ...plan.items];
        expect(thread).toEqual(projectAsItems(messages).items);
        expect(Boolean(plan.newThread)).toBe(index === 0 || index > window);
        thread.push(...projectAsItems(next).items);
        bound = { contents: contentsAfter(plan.contents, next) };
      }
    });
    fc.assert(property, SEEDED);
  });
});

test("calls that share an id keep their own results", () => {
  const calls = ["a", "b"].map((path) => ({ type: "toolCall", id: "c", name: "read", arguments: { path } }));
  const results = ["A", "B"].map((content) => ({ role: "toolResult", toolCallId: "c", content }));
  const { items, loss } = projectAsItems([{ role: "assistant", content: calls }, ...results]);
  expect([items.map((item) => item.arguments ?? item.output), loss]).toEqual([
    ['{"path":"a"}', '{"path":"b"}', "A", "B"],
    undefined,
  ]);
});
