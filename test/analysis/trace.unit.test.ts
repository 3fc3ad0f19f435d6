import { expect } from "vitest";
import { trace } from "../../src/lifecycle/app/commands/trace.ts";
import * as files from "../support/histories.ts";
import { test } from "../support/home.ts";
import { sketch } from "../support/sketch.ts";

const { item, rollout, said, task, write } = files;
const story = ({ events }) =>
  events.map(({ turn, lastTurn, state, cause }) => `${turn}-${lastTurn} ${state}: ${cause}`);
const told = () => sketch().turn("The key is in ops/42.").turns(2);

test("a text is followed to the compaction that lost it, and to what the summary says instead", () => {
  const traced = told().compact({ summary: "A key was named." }).turns(2).query("trace", { text: " ops/42 " });
  expect(story(traced)).toEqual([
    "1-3 present: First said in a user message",
    "4-5 gone: Lost in the engine's compaction after turn 3",
  ]);
  expect(traced.first).toMatchObject({ turn: 1, role: "user" });
  expect(traced.events[1]).toMatchObject({
    blame: "engine",
    summary: "A key was named.",
    place: { view: "compaction" },
  });
});

test("a text can live on in one summary, be lost by the next, and be said again", () => {
  const conversation = told().compact({ summary: "See ops/42." }).turns(2).compact({ summary: "Nothing." }).turn();
  expect(story(conversation.turn("I meant ops/42.").query("trace", { text: "ops/42" }))).toEqual([
    "1-3 present: First said in a user message",
    "4-5 only-in-summary: Kept by the summary of the compaction after turn 3",
    "6-6 gone: Lost in the engine's compaction after turn 5",
    expect.stringMatching(/^7-7 present: Held in/),
  ]);
});

test("an assembly that leaves a text out is the cause, and no summary is quoted", () => {
  const conversation = told().turn(undefined, { assemble: (messages) => messages.slice(2) });
  const { events } = conversation.query("trace", { text: "ops/42" });
  expect(events[1]).toMatchObject({ turn: 4, cause: "Lost in assemble in turn 4", place: { view: "context" } });
  expect(events[1]).not.toHaveProperty("summary");
});

test("a reset that no turn has followed is about the next turn", () => {
  const { events } = told().startOver().query("trace", { text: "ops/42" });
  expect(events[1]).toMatchObject({ state: "gone", turn: 4, upcoming: true, cause: "Lost in /new after turn 3" });
});

test("a turn whose request was not captured is unknown, and never gone", () => {
  const conversation = told().turn(undefined, { request: () => undefined });
  expect(story(conversation.query("trace", { text: "ops/42" })).at(-1)).toBe("4-4 unknown: No request was captured");
});

test("the model's last reply counts, another letter case is found, and what was never said has no events", () => {
  const conversation = sketch().turn("Where?", { reply: "In Vault-7." });
  const traced = conversation.query("trace", { text: "vault-7" });
  expect([traced.text, ...story(traced)]).toEqual(["Vault-7", "1-1 present: First said in the model's reply"]);
  expect(conversation.query("trace", { text: "vault-8" })).toEqual({ text: "vault-8", events: [] });
});

test("a file's trace is inferred, in any language", async ({ home }) => {
  const path = write(home, "incident.jsonl", files.INCIDENT);
  expect(await trace("ops/42", path, {}, { home })).toMatchObject({
    inferredFrom: "the file",
    events: [
      { state: "present", turn: 1, lastTurn: 2 },
      { state: "gone", turn: 3, summary: "A deploy is planned." },
    ],
  });
  expect(story(await trace("日本語", path, {}, { home }))).toEqual(["2-3 present: First said in a user message"]);
});

test("what an encrypted summary may hold is unknown, even in the turn that said it", async ({ home }) => {
  const replacement_history = [item("user", "Read it."), { type: "compaction", encrypted_content: "gAAAA" }];
  const compacted = { type: "compacted", payload: { message: "", replacement_history } };
  const lines = rollout(
    task(said("user", "Read it."), said("assistant", "It is ops/42."), compacted, said("assistant", "Done.")),
  );
  expect(story(await trace("ops/42", write(home, "rollout.jsonl", lines), {}, { home }))).toEqual([
    "1-1 unknown: It may be in the encrypted summary of Codex's compaction at turn 1",
  ]);
});

test("an empty text is refused", async ({ home }) => {
  await expect(trace(" ", "any", {}, { home })).rejects.toThrow("Give a text to trace");
});
