import fc from "fast-check";
import { describe, expect } from "vitest";
import { audit, messageAuditItem, threadAuditItem } from "../src/lifecycle/compaction/audit.ts";
import { messageItem } from "../src/lifecycle/projection/items.ts";
import { say, test } from "./support/sessions.ts";

const SEEDED = { seed: 20_261_225, numRuns: 300 };
const LONG = "A sentence that is long enough to be known again by its start alone. ";

describe("an audit", () => {
  // Few distinct texts, so that duplicates and shared beginnings are the rule.
  const message = fc.record({
    role: fc.constantFrom("user", "assistant", "toolResult", "compactionSummary"),
    content: fc.constantFrom("", "Noted.", LONG, LONG.repeat(2), "<summary>old</summary>"),
    timestamp: fc.option(fc.nat(2), { nil: undefined }),
    toolCallId: fc.option(fc.constantFrom("c1", "c2"), { nil: undefined }),
  });
  const side = fc.array(message.map(messageAuditItem), { maxLength: 15 });

  test("accounts for every item before, and every item after, exactly once", () => {
    const property = fc.property(side, side, (before, after) => {
      const entries = audit(before, after);
      const earlier = entries.filter(({ fate }) => fate !== "added").map(({ item }) => before.indexOf(item));
      const later = entries.flatMap((entry) => (entry.after ? [after.indexOf(entry.after)] : []));
      expect(earlier).toEqual([...before.keys()]);
      expect(later.toSorted((a, b) => a - b)).toEqual([...after.keys()]);
      for (const { fate, item, after: left } of entries.filter((entry) => entry.fate !== "added")) {
        const shorter = left && left.text.length < item.text.length;
        expect(fate).toBe(!left ? "dropped" : left.text === item.text ? "kept" : shorter && "truncated");
      }
    });
    fc.assert(property, SEEDED);
  });

  test("of a thread recovers exactly what was done to each item, however alike their texts", () => {
    const property = fc.property(fc.array(fc.constantFrom("kept", "truncated", "dropped", "added")), (fates) => {
      const item = (index: number, text: string) =>
        threadAuditItem({ ...messageItem("user", text), id: `m${index}` } as any);
      const before = fates.flatMap((fate, index) => (fate === "added" ? [] : [item(index, LONG)]));
      const after = fates.flatMap((fate, index) =>
        fate === "dropped" ? [] : [item(index, fate === "truncated" ? "A sen…" : LONG)],
      );
      const found = audit(before, after).map((entry) => [(entry.item.raw as any).id, entry.fate]);
      expect(Object.fromEntries(found)).toEqual(Object.fromEntries(fates.map((fate, index) => [`m${index}`, fate])));
    });
    fc.assert(property, SEEDED);
  });

  test("of an engine keeps the newest of equals, follows a cut tool result, and tells summaries apart", () => {
    const before = [
      { role: "compactionSummary", summary: LONG.repeat(2) },
      { role: "assistant", content: "Noted." },
      { role: "toolResult", toolCallId: "c1", content: LONG },
      { role: "assistant", content: "Noted." },
    ];
    const after = [
      { role: "compactionSummary", summary: LONG },
      { role: "toolResult", toolCallId: "c1", content: "[stored]" },
      { role: "assistant", content: "Noted." },
    ];
    const fates = audit(before.map(messageAuditItem), after.map(messageAuditItem)).map(({ fate }) => fate);
    expect(fates).toEqual(["dropped", "dropped", "added", "truncated", "kept"]);
  });
});

test("pins and facts say what a compaction lost, and which step lost it", async ({ start, witness }) => {
  const session = await start();
  await session.setPins(["ops/42", "db-replica-7", "OPS-1187", "never said"]);
  witness.plan(
    {
      text: "Watch db-replica-7 for OPS-1187. Run `make drain` from tools/drain.sh on port 8443, see https://wiki.test/drain now.",
    },
    { text: "The ticket is OPS-1187." },
  );
  await say(session, "The key is in ops/42.", "/compact", "Go on.");
  expect(witness.last.all).not.toContain("db-replica-7");

  const trails = await session.query("pins", { pins: session.store.state.pins });
  expect(trails.map(({ turns }) => turns.at(-1))).toMatchObject([
    { state: "present", keptBy: ["thread"] },
    { state: "gone", goneSince: "Codex's compaction after turn 1" },
    { state: "summary", keptBy: ["native-summary"] },
    { state: "not-yet-said" },
  ]);

  const [compaction] = await session.query("compactions", undefined);
  const { turn, kinds } = await session.query("facts", { spanId: compaction!.audits[0]!.spanId });
  expect(turn).toBe(2);
  expect(kinds).toMatchObject([
    { kind: "URLs", lost: ["https://wiki.test/drain"] },
    { kind: "file paths", before: 2, inRequest: 1, lost: ["tools/drain.sh"] },
    { kind: "commands", lost: ["make drain"] },
    { kind: "identifiers", before: 1, inRequest: 1, lost: [] },
    { kind: "numbers", lost: ["8443"] },
  ]);
});
