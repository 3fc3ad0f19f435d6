import { gzipSync, zstdCompressSync } from "node:zlib";
import fc from "fast-check";
import { expect } from "vitest";
import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { reportOn } from "../../src/lifecycle/analysis/examination.ts";
import { queries } from "../../src/lifecycle/analysis/queries.ts";
import { readWhole } from "../../src/lifecycle/app/commands/read-whole.ts";
import { InputError } from "../../src/lifecycle/support/errors.ts";
import { parseRecord } from "../../src/lifecycle/support/values.ts";
import { withDamagedBytes, withWrongValues } from "../support/damage.ts";
import { counted, event, INCIDENT, item, jsonl, rollout, said, task, write } from "../support/histories.ts";
import { test } from "../support/home.ts";

const RUNS = { seed: 11, numRuns: Number(process.env.DAMAGE_RUNS ?? 90) };
const CLEAR = /^Line \d+ |cannot be opened|did not write down what a compaction kept/;
const photo = { type: "input_image", image_url: `data:image/png;base64,${"QUJD".repeat(80)}` };
const threadItem = (payload: object) => ({ type: "response_item", payload });
const kept = [item("user", "The key is in ops/42.", "m1"), item("user", "In short: a key.")];
const SOUND = {
  session: [
    ...INCIDENT,
    { type: "leaf", id: "l", targetId: "e9" },
    { type: "reset", id: "r", parentId: "e9", reason: "new", firstKeptEntryId: "e8" },
    { type: "custom_message", id: "c", parentId: "r", customType: "note", content: "A note." },
  ],
  rollout: rollout([
    { type: "turn_context", payload: { model: "gpt-5" } },
    ...task(
      said("developer", "Be brief."),
      said("user", "The key is in ops/42.", "m1"),
      threadItem({ type: "reasoning", summary: [{ type: "summary_text", text: "Look." }], encrypted_content: "abc" }),
      threadItem({ type: "function_call", call_id: "c1", name: "view_image", arguments: '{"path":"a.png"}' }),
      threadItem({ type: "function_call_output", call_id: "c1", output: [photo] }),
      threadItem({ type: "agent_message", content: [{ type: "input_text", text: "Done." }] }),
      said("assistant", "Noted.", "m2"),
      counted(900),
    ),
    ...task({ type: "compacted", payload: { message: "In short: a key.", replacement_history: kept } }),
    ...task(said("user", "Where?"), event("error", { message: "No model." })),
    event("thread_rolled_back", { num_turns: 1 }),
  ]),
};

/** Asks of a file what the window and `--from` do. Returns its warnings, or why it is refused. */
async function complaintsOf(home: string, content): Promise<string[]> {
  const reading = readWhole(write(home, "file", content), {}, { home }, (file) => {
    const conversation = conversationOf(file.source);
    const { rules } = reportOn(conversation, { pins: ["ops/42"] });
    expect(rules.filter(({ status }) => status === "failed")).toEqual([]);
    for (const { id, kind } of queries.timeline(conversation, { limit: 100 }).entries)
      if (kind === "turn") queries.rows(conversation, { list: "transcript", id, limit: 100 });
    for (const { spanId } of queries.compactions(conversation).flatMap(({ audits }) => audits))
      queries.auditEntries(conversation, { spanId });
    queries.search(conversation, { text: "key", limit: 10 });
    return file.history().warnings;
  });
  return reading.catch((error) => (error instanceof InputError ? [error.message] : Promise.reject(error)));
}

test.for(["session", "rollout"] as const)(
  "a %s with a damaged line is warned of or refused",
  async (kind, { home }) => {
    expect(await complaintsOf(home, SOUND[kind])).toEqual([]);
    const holds = fc.asyncProperty(withDamagedBytes(Buffer.from(jsonl(SOUND[kind]))), async (bytes) => {
      const complaints = await complaintsOf(home, bytes);
      const isBroken = String(bytes)
        .split("\n")
        .some((line) => line.trim() !== "" && !parseRecord(line));
      if (isBroken) expect(complaints).not.toEqual([]);
    });
    await fc.assert(holds, RUNS);
  },
);

test.for(["session", "rollout"] as const)("no wrong value in a %s breaks a view or a rule", async (kind, { home }) => {
  const holds = fc.asyncProperty(withWrongValues(SOUND[kind]), async (records) => {
    for (const complaint of await complaintsOf(home, records)) expect(complaint).toMatch(CLEAR);
  });
  await fc.assert(holds, RUNS);
});

test.for([gzipSync, zstdCompressSync])(
  "a damaged compressed file is warned of or refused (%#)",
  async (compress, { home }) => {
    const holds = fc.asyncProperty(withDamagedBytes(compress(jsonl(INCIDENT))), async (bytes) => {
      for (const complaint of await complaintsOf(home, bytes)) expect(complaint).toMatch(CLEAR);
    });
    await fc.assert(holds, { ...RUNS, numRuns: RUNS.numRuns / 3 });
  },
);
