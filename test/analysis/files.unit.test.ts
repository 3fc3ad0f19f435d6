import { expect } from "vitest";
import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { reportOn } from "../../src/lifecycle/analysis/examination.ts";
import { queries } from "../../src/lifecycle/analysis/queries.ts";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { Snapshots } from "../../src/lifecycle/formats/index/snapshots.ts";
import { openFile } from "../../src/lifecycle/formats/open-file.ts";
import { assistant, counted, item, rollout, said, session, task, user, write } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { seen } from "../support/rule-cases.ts";

// One conversation as each program writes it: a compaction loses the key's path, and the last turn is stopped in a call.

const SUMMARY = "A key was named.";
const SESSION = session([
  user("Where is the key?"),
  assistant("In ops/42.", { usage: { input: 900, output: 5, cacheRead: 0, cacheWrite: 0 } }),
  user("Thanks."),
  assistant("Welcome."),
  { type: "compaction", summary: SUMMARY, firstKeptEntryId: "e3", tokensBefore: 900 },
  user("Read it."),
  assistant("", { content: [{ type: "toolCall", id: "c1", name: "read", arguments: {} }] }),
]);
const ROLLOUT = rollout([
  ...task(said("user", "Where is the key?"), said("assistant", "In ops/42."), counted(900)),
  ...task(said("user", "Thanks."), said("assistant", "Welcome.")),
  {
    type: "compacted",
    payload: { message: SUMMARY, replacement_history: [item("user", "Thanks."), item("user", SUMMARY)] },
  },
  ...task(said("user", "Read it."), {
    type: "response_item",
    payload: { type: "function_call", call_id: "c1", name: "read", arguments: "{}" },
  }),
]);

test.for([
  { name: "a session file", lines: SESSION, lostBy: "engine", lacks: ["assembly", "request", "thread"] },
  { name: "a rollout", lines: ROLLOUT, lostBy: "codex", lacks: ["assembly", "request"] },
])("$name goes through the views and rules of a recording", async ({ lines, lostBy, lacks }, { home }) => {
  await using snapshots = new Snapshots(home, new AbortController().signal);
  using file = await openFile({ path: write(home, "file", lines) }, snapshots);
  const conversation = conversationOf(file.source);
  const query = (name: string, args?: object) => queries[name](conversation, args);

  expect(query("timeline", { limit: 10 }).entries.filter(({ kind }) => kind === "turn")).toMatchObject([
    { turn: 1, text: "Where is the key?", reply: "In ops/42.", reported: { input: 900 } },
    { turn: 2, text: "Thanks.", reply: "Welcome." },
    { turn: 3, text: "Read it." },
  ]);
  expect(query("compactions")).toMatchObject([{ turn: 2, inFile: true, audits: [{ summary: SUMMARY }] }]);
  expect(query("search", { text: "ops/42", limit: 10 })).toMatchObject([{ turn: 1, role: "assistant" }]);
  expect(query("costs").inputTokens).toBe(900);

  const { findings, rules } = reportOn(conversation, { pins: ["ops/42"] });
  expect(await Promise.all(findings.map((finding) => seen(finding, { query })))).toEqual([
    {
      is: `warning ${lostBy}`,
      says: expect.stringMatching(/“ops\/42” has not reached the model since .*compaction/),
      at: "pins: turn",
    },
  ]);
  expect(new Set(rules.flatMap(({ missing = [] }) => missing))).toEqual(new Set(lacks));
  expect(rules.filter(({ status }) => status === "failed")).toEqual([]);
});

test("a session file does not say what set off a compaction, and `inspect` does not guess", async ({ home }) => {
  const path = write(home, "session.jsonl", SESSION);
  expect((await inspect(path, {}, { home })).report.compactions).toMatchObject([{ trigger: "unknown" }]);
});
