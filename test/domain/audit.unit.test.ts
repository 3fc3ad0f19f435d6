import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { audit, messageAuditItem, threadAuditItem } from "../../src/lifecycle/domain/audit.ts";
import { messageItem } from "../../src/lifecycle/domain/projection/items.ts";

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

  test("of Codex 0.154, which renames the prompts that it keeps, knows them by their text and their order", () => {
    const prompts = (prefix: string, ...texts: string[]) =>
      texts.map((text, index) => threadAuditItem({ ...messageItem("user", text), id: prefix + index } as any));
    const entries = audit(prompts("old", "Go.", LONG, "Go.", "Last."), prompts("new", "A s…", "Go.", "Last."));
    expect(entries.map(({ fate }) => fate)).toEqual(["dropped", "truncated", "kept", "kept"]);
  });

  test("of a thread recovers exactly what was done to each item, however alike their texts", () => {
    const property = fc.property(fc.array(fc.constantFrom("kept", "truncated", "dropped", "added")), (fates) => {
      // Codex adds instructions and a summary, and never a prompt.
      const item = (index: number, text: string) =>
        threadAuditItem({
          ...messageItem(fates[index] === "added" ? "developer" : "user", text),
          id: `m${index}`,
        } as any);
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
