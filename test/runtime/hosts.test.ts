import { join } from "node:path";
import { describe, expect } from "vitest";
import { replay, replayDiffs } from "../../src/lifecycle/workflows/replay/replay.ts";
import { shell } from "../support/calls.ts";
import { entriesOf } from "../support/codex.ts";
import { words } from "../support/messages.ts";
import { engineWith, stepsOf, told, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

// What the real OpenClaw gives an engine is held in test/openclaw. These are the parts that only Turnscope has.

const DURABLE = `
  info: { id: "fixture", name: "Fixture", ownsCompaction: true, transcriptSemantics: {
    currentTurnFence: "before-current-turn-entry-v1", turnAdvancementIdempotency: "atomic-idempotent-v1" } },
  commitTurn: async () => ({ status: "committed" }),`;
const SUMMARY = `[{ role: "user", content: "<summary>They talked.</summary>" }]`;
const LONG = words(800);

const findingsOf = async (session) => (await session.query("findings", { pins: [] })).map(({ rule }) => rule);
const lastCompaction = async (session) => (await session.query("compactions", undefined)).at(-1);
const toldOfCompaction = async (session) =>
  (await entriesOf(session)).findLast(({ kind }) => kind === "compaction")!.reply;

test("auto goes by the engine's markers, and each turn records its host", async ({ start, home }) => {
  const session = await start({ host: "auto", runtime: "openclaw", engine: writePlugin(home, engineWith()) });
  await say(session, "One.", "/engine summarizing", "Two.");
  await session.configure({ host: "spec" });
  await say(session, "Three.");
  const hosts = (await entriesOf(session)).flatMap(({ setup }) => setup?.host ?? []);
  expect(hosts).toEqual(["spec", "openclaw", "spec"]);
});

describe("the audit", () => {
  /** Like lossless-claw, it compacts in whichever assembly first finds it over its limit. */
  const compactsWhenAsked = `let summarized = false;
    ${engineWith(`${DURABLE}
      async assemble({ messages }) {
        summarized ||= messages.length >= 4;
        return { messages: summarized ? ${SUMMARY} : messages, estimatedTokens: 0 };
      },
      async compact() {
        const compacted = !summarized;
        summarized = true;
        return { ok: true, compacted };
      },`)}`;

  test("asks a plugin nothing beforehand, and marks what it asks afterwards", async ({ start, home }) => {
    const session = await start({ host: "spec", runtime: "openclaw", engine: writePlugin(home, compactsWhenAsked) });
    expect(await say(session, LONG, "Two.", "/compact")).toMatchObject({ compacted: true });
    const [{ tokensBefore, tokensAfter }] = (await lastCompaction(session)).audits;
    expect(tokensAfter).toBeLessThan(tokensBefore / 10);
    expect((await stepsOf(session)).map(({ kind, detail }) => [kind, detail])).toEqual([
      ["read-mirror", undefined],
      ["compact", undefined],
      ["assemble", "Turnscope's own, for the audit"],
    ]);
  });

  test("under openclaw waits for the next turn", async ({ start, home }) => {
    const session = await start({
      host: "openclaw",
      runtime: "openclaw",
      engine: writePlugin(home, compactsWhenAsked),
    });
    await say(session, LONG, "Two.", "/compact");
    expect(await toldOfCompaction(session)).toBe("The engine compacted. The next turn will show what it kept.");
    await say(session, "Three.");
    expect(await toldOfCompaction(session)).toMatch(/^The engine compacted: 8\d\d → \d\d? tokens/);
    expect(await session.query("compactions", undefined)).toHaveLength(1);
  });

  test("shows a compaction that the engine had made by itself since the last turn", async ({ start, home }) => {
    const body = `let summarized = false;
      ${engineWith(`${DURABLE}
        commitTurn: async () => ((summarized = true), { status: "committed" }),
        assemble: async ({ messages }) => ({ messages: summarized ? ${SUMMARY} : messages, estimatedTokens: 0 }),
        compact: async () => ({ ok: true, compacted: false, reason: "under the target" }),`)}`;
    const session = await start({ host: "spec", runtime: "openclaw", engine: writePlugin(home, body) });
    await say(session, LONG, "/compact");
    expect(await toldOfCompaction(session)).toMatch(/under the target\. It compacted by itself: 8\d\d → \d\d? tokens/);
    await say(session, "Two.");
    expect(await session.query("compactions", undefined)).toHaveLength(1);
  });

  test("under openclaw finds an empty compaction once the next turn has shown it", async ({ start, home }) => {
    const engine = writePlugin(home, engineWith(`${DURABLE} compact: async () => ({ ok: true, compacted: true }),`));
    const session = await start({ host: "openclaw", runtime: "openclaw", engine });
    await say(session, LONG, "/compact");
    expect(await findingsOf(session)).not.toContain("empty-compaction");
    await say(session, "Two.");
    expect(await findingsOf(session)).toContain("empty-compaction");
  });
});

describe("a successor", () => {
  const rotating = (home: string, folder: string) =>
    writePlugin(
      home,
      engineWith(`${DURABLE}
        bootstrap: async ({ sessionId, sessionFile }) => (tell("session", [sessionId, sessionFile]), { bootstrapped: true }),
        async compact(params) {
          const sessionFile = join(${folder}, "next.jsonl");
          const entry = { type: "message", id: "a", parentId: null, timestamp: new Date(), message: ${SUMMARY}[0] };
          writeFileSync(sessionFile, [{ type: "session", version: 3, id: "next" }, entry].map((line) => JSON.stringify(line) + "\\n").join(""));
          return { ok: true, compacted: true, result: { tokensBefore: 800, sessionId: "next", sessionFile } };
        },`),
      { imports: `import { writeFileSync } from "node:fs"; import { dirname, join } from "node:path";` },
    );

  test("in a file is the transcript from then on, on a new thread and after a restart", async ({
    start,
    home,
    manager,
    witness,
  }) => {
    const first = await start({ host: "spec", engine: rotating(home, "dirname(params.sessionFile)") });
    await say(first, `FORGOTTEN ${LONG}`, "/compact");
    await manager.closeSession(first.id);
    const session = await manager.open(first.id);
    await say(session, "Two.");
    expect(witness.last.all).toContain("They talked.");
    expect(witness.last.all).not.toContain("FORGOTTEN");
    expect((await told(session, "session")).at(-1)).toEqual(["next", join(session.store.dir, "next.jsonl")]);
    expect(await findingsOf(session)).not.toContain("empty-compaction");
  });

  test("in a file elsewhere is copied under spec, and refused under openclaw", async ({ start, home, witness }) => {
    const session = await start({ host: "spec", runtime: "openclaw", engine: rotating(home, JSON.stringify(home)) });
    await say(session, LONG, "/compact", "Two.");
    expect(witness.last.texts("user")).toEqual(["<summary>They talked.</summary>", "Two."]);
    expect(session.store.mirror.file).toContain(session.store.dir);

    await session.configure({ host: "openclaw" });
    expect(await say(session, "/compact")).toMatchObject({
      ok: false,
      reason: expect.stringContaining("sessionTarget"),
    });
  });
});

test("under openclaw a built-in engine's session has no finding, keeps its thread after a tool, and replays alike", async ({
  start,
  manager,
  witness,
}) => {
  const session = await start({ host: "openclaw", engine: "summarizing", projection: "structured" });
  witness.plan(shell("echo OUTPUT"));
  await say(session, "One.", "Two.");
  expect((await entriesOf(session)).at(-1)!.newThread).toBeUndefined();
  await say(session, "/compact", "BEFORE THE RESET");
  expect(witness.last.all).not.toContain("One.");
  await say(session, "/new", "Four.");
  expect(witness.last.all).not.toContain("BEFORE THE RESET");
  expect(await findingsOf(session)).toEqual([]);

  const { branch, done } = await replay(manager, session, 4);
  await done;
  const diffs = await replayDiffs(manager, branch);
  expect(diffs.map(({ diff }) => diff!.added + diff!.removed)).toEqual([0, 0, 0, 0]);
});
