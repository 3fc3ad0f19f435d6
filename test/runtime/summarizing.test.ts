import { expect } from "vitest";
import { say, test } from "../support/sessions.ts";
import { FOR_EVER } from "../support/witness.ts";

const PLACES = [
  { host: "openclaw", runtime: "codex" },
  { host: "spec", runtime: "codex" },
  { host: "openclaw", runtime: "openclaw" },
] as const;

test.for(PLACES)(
  "a summary made under $host on $runtime holds under every other",
  async (first, { start, witness }) => {
    const session = await start({ ...first, engine: "summarizing", projection: "structured" });
    // Each host treats a failed turn, a command and the mark of Codex's compaction in a way of its own.
    witness.plan({}, { error: "Refused" });
    await say(session, "FOLDED one.", "FOLDED two.", "FOLDED three.", "/compact", "FOLDED four.", "Five.");
    witness.plan({ text: "THE SUMMARY" });
    await say(session, "/compact");

    for (const place of [...PLACES, first]) {
      await session.configure(place);
      await say(session, "Go on.");
      expect(witness.last.all).toContain("THE SUMMARY");
      expect(witness.last.all).not.toContain("FOLDED");
    }
    expect((await session.query("compactions", undefined)).map(({ trigger }) => trigger)).toEqual(["manual", "manual"]);
  },
);

test.for(["summarizing", "legacy"])("the limit on a compaction bounds %s", async (engine, { start, witness }) => {
  const session = await start({ engine, runtime: "openclaw", compactionTimeoutSeconds: 0.2 });
  await say(session, "One.", "Two.");
  witness.plan({ wait: FOR_EVER });
  expect(await say(session, "/compact")).toMatchObject({ ok: false, reason: "timed out after 0.2 s" });
});

test("that limit also bounds a summary in the background, for which the next turn waits", async ({
  start,
  witness,
}) => {
  const session = await start({ engine: "summarizing", tokenBudget: 400, compactionTimeoutSeconds: 0.2 });
  await say(session, `One. ${"word ".repeat(100)}`);
  witness.plan({}, { wait: FOR_EVER });
  await say(session, `Two. ${"word ".repeat(100)}`);
  expect(await say(session, "Three.")).toMatchObject({ status: "completed" });
  expect(witness.requests[2].body.instructions).toMatch(/^Summarize/);
});
