import { describe, expect } from "vitest";
import { shell } from "../support/calls.ts";
import { codexPid, entriesOf, sentParams, startRemoteCodex } from "../support/codex.ts";
import { isRunning } from "../support/folders.ts";
import { engineWith, told, writePlugin } from "../support/plugins.ts";
import { compactingRemotely } from "../support/remote-compaction.ts";
import { say, test } from "../support/sessions.ts";
import { FOR_EVER } from "../support/witness.ts";

const kinds = (witness) => witness.requests.map(({ kind }) => kind);
const compactionsOf = (session) => session.query("compactions", undefined);
const findingsOf = (session) => session.query("findings", { pins: [] });
const lastCompactEntry = async (session) => (await entriesOf(session)).findLast(({ kind }) => kind === "compaction")!;
async function fatesOf(session, { spanId }) {
  const entries = await session.query("auditEntries", { spanId });
  return entries
    .filter(({ role, preview }) => role !== "developer" && !preview.startsWith("<"))
    .map(({ fate, preview }) => `${fate} ${preview.slice(0, 12)}`);
}

test("engine-first asks the engine and then Codex, whose failure is only a detail; native-only asks Codex alone", async ({
  start,
  witness,
}) => {
  const session = await start({ engine: "summarizing" });
  expect(await say(session, "/compact")).toMatchObject({ ok: true, compacted: false });
  await say(session, "One.", "Two.");
  witness.plan({ text: "BY THE ENGINE" }, { text: "BY CODEX" });
  expect(await say(session, "/compact Keep the numbers.")).toMatchObject({
    ok: true,
    result: { summary: "BY THE ENGINE", details: { codexNativeCompaction: { ok: true, compacted: true } } },
  });
  expect(witness.requests[2].body.instructions).toContain("Keep the numbers.");
  const { audits, policy } = (await compactionsOf(session)).at(-1);
  expect([policy, ...audits.map(({ backend, summary }) => `${backend} ${summary}`)]).toEqual([
    "engine-first",
    "engine BY THE ENGINE",
    "codex-app-server BY CODEX",
  ]);
  expect(await fatesOf(session, audits[0])).toEqual([
    "dropped One.",
    "dropped reply 1",
    "added BY THE ENGIN",
    "kept Two.",
    "kept reply 2",
  ]);

  await say(session, "Three.");
  witness.plan({ text: "AGAIN" }, { error: "no compaction today" });
  expect(await say(session, "/compact")).toMatchObject({
    ok: true,
    result: {
      details: { codexNativeCompaction: { ok: false, reason: expect.stringContaining("no compaction today") } },
    },
  });
  expect(await lastCompactEntry(session)).toMatchObject({
    status: "completed",
    reply: expect.stringMatching(/^The engine compacted: \d+ → \d+ tokens/),
    error: expect.stringMatching(/^Codex failed: .*no compaction today/),
  });

  await session.configure({ compaction: "native-only" });
  witness.requests.length = 0;
  witness.plan({ error: "still none" });
  expect(await say(session, "/compact")).toMatchObject({ ok: false, compacted: false });
  expect([kinds(witness), (await compactionsOf(session)).at(-1).policy]).toEqual([["compaction"], "native-only"]);
});

test("delegating is the native compaction, never a second or a preflight one, and the hooks fire", async ({
  start,
  home,
  witness,
}) => {
  const body = `${engineWith(`
    info: { id: "fixture", name: "Fixture", ownsCompaction: true },
    assemble: async ({ messages, prompt }) => (prompt && tell("preflight", (await delegateCompactionToRuntime({})).ok), { messages, estimatedTokens: 0 }),
    compact: async (params) => (await delegateCompactionToRuntime(params), delegateCompactionToRuntime(params)),`)}
    for (const name of ["before_compaction", "after_compaction"]) api.on(name, () => tell("hook", name));`;
  const imports = 'import { delegateCompactionToRuntime } from "openclaw/plugin-sdk/core";';
  const session = await start({
    engine: writePlugin(home, body, { imports }),
    codexConfig: { model_auto_compact_token_limit: 50_000 },
  });
  await say(session, "One.");
  expect(await say(session, "/compact")).toMatchObject({ ok: true, compacted: true });
  expect([kinds(witness), await told(session, "preflight")]).toEqual([["turn", "compaction"], [false]]);

  witness.plan({ inputTokens: 60_000 });
  await say(session, "Two.", "Three.");
  expect(await told(session, "hook")).toEqual([
    "before_compaction",
    "after_compaction",
    "before_compaction",
    "after_compaction",
  ]);
});

test("the native audit is exact for a manual compaction and for several in one turn", async ({ start, witness }) => {
  const session = await start({ codexConfig: { model_auto_compact_token_limit: 50_000 } });
  witness.plan({}, {}, { text: "SUMMARY 1" });
  await say(session, `Long ${"word ".repeat(30_000)}`, "Short.", "/compact");
  const [
    {
      audits: [manual],
    },
  ] = await compactionsOf(session);
  expect(await fatesOf(session, manual)).toEqual([
    "truncated Long word wo",
    "dropped reply 1",
    "kept Short.",
    "dropped reply 2",
    "added Another lang",
  ]);
  expect(manual.tokensAfter).toBeLessThan(manual.tokensBefore);

  witness.plan(
    { ...shell("echo a"), inputTokens: 60_000 },
    { text: "SUMMARY 2" },
    { ...shell("echo b"), inputTokens: 60_000 },
    { text: "SUMMARY 3" },
  );
  await say(session, "Work.");
  const details = { backend: "codex-app-server", ownsCompaction: true };
  expect((await compactionsOf(session)).slice(1)).toMatchObject(
    [2, 3].map((n) => ({ trigger: "auto", details, audits: [{ summary: `SUMMARY ${n}` }] })),
  );
});

test("an encrypted summary is said to be one, and a fork's audit includes its parent's history", async ({
  start,
  witness,
}) => {
  const session = await start(compactingRemotely(witness));
  const { threadId } = await say(session, "In the parent.");
  const lease = await session.runner.codex.threads.connect();
  const { thread } = await (lease.call as any)("thread/fork", { threadId, config: session.store.setup.codexConfig });
  await session.store.bind({ ...(session.store.state.binding as any), threadId: thread.id });

  expect((await say(session, "In the fork.")).threadId).toBe(thread.id);
  await say(session, "/compact");
  const [
    {
      audits: [audit],
    },
  ] = await compactionsOf(session);
  expect(audit).toMatchObject({ encrypted: true, summary: null });
  expect(await fatesOf(session, audit)).toEqual([
    "kept In the paren",
    "dropped reply 1",
    "kept In the fork.",
    "dropped reply 2",
    "added ",
  ]);
});

test("a message waits for a compaction; a timeout, Stop and closing each fail it, and nothing is retried", async ({
  start,
  manager,
  witness,
}) => {
  const session = await start({ queueDebounceMs: 0 });
  await say(session, "One.");
  const release = Promise.withResolvers();
  witness.plan({ hold: release.promise });
  const [compacting, waiting] = [session.submit("/compact"), session.submit("Meanwhile.", { attended: true })];
  await expect.poll(() => kinds(witness)).toEqual(["turn", "compaction"]);
  expect(session.status.queue).toEqual(["/compact", "Meanwhile."]);
  release.resolve(undefined);
  await Promise.all([compacting, waiting]);
  expect(witness.last.texts("user").slice(-2)).toEqual([expect.stringContaining("reply 2"), "Meanwhile."]);

  witness.plan({ hold: FOR_EVER }, { hold: FOR_EVER }, { hold: FOR_EVER });
  for (const [index, end] of [() => session.stop(), () => manager.closeSession(session.id)].entries()) {
    const ending = say(await manager.open(session.id), "/compact");
    await expect.poll(() => witness.requests.length).toBe(4 + index);
    await Promise.resolve(end());
    expect(await ending).toMatchObject({ ok: false, reason: "cancelled" });
  }
  const reopened = await manager.open(session.id);
  await reopened.configure({ compactionTimeoutSeconds: 0.5 });
  expect(await say(reopened, "/compact")).toMatchObject({ ok: false, reason: "timed out after 0.5 s" });
  expect(await sentParams(reopened, "turn/interrupt")).toHaveLength(3);
  expect(kinds(witness).filter((kind) => kind === "turn")).toHaveLength(2);
});

test("an unconfirmed interrupt retires the connection; another turn on it fails, and both go on anew", async ({
  start,
  witness,
}) => {
  const [session, other] = [await start({ interruptGraceSeconds: 0.3 }), await start()];
  const { threadId } = await say(session, "One.");
  witness.plan({ hold: FOR_EVER }, { hold: FOR_EVER });
  const [compacting, bystander] = [say(session, "/compact"), say(other, "On the same connection.")];
  await expect.poll(() => witness.requests.length).toBe(3);
  const pid = await codexPid(session);
  process.kill(pid, "SIGSTOP");
  session.stop();

  expect(await compacting).toMatchObject({ ok: false, reason: expect.stringContaining("the connection was retired") });
  expect(isRunning(pid)).toBe(false);
  expect(await bystander).toMatchObject({ status: "failed", error: expect.stringContaining("retired") });
  expect(await say(other, "Again.")).toMatchObject({ status: "completed" });
  expect(await say(session, "Two.")).toMatchObject({ status: "completed", threadId });
});

test("a remote binding is detached when its interrupt is not confirmed", async ({ start, home, witness }) => {
  const { codexUrl, pid } = await startRemoteCodex(home);
  const session = await start({ codexUrl, interruptGraceSeconds: 0.3 });
  const { threadId } = await say(session, "One.");
  witness.plan({ hold: FOR_EVER });
  const compacting = say(session, "/compact");
  await expect.poll(() => witness.requests.length).toBe(2);
  process.kill(pid, "SIGSTOP");
  session.stop();
  expect((await compacting).ok).toBe(false);

  process.kill(pid, "SIGCONT");
  expect((await say(session, "Two.")).threadId).not.toBe(threadId);
  expect(witness.last.texts("user")).toEqual(expect.arrayContaining(["One.", "Two."]));
});

test("when the engine fails and Codex compacts, both are said, and the changed prefix is no fault", async ({
  start,
  home,
}) => {
  const body = engineWith(`
    info: { id: "fixture", name: "Fixture", ownsCompaction: true },
    compact: async () => ({ ok: false, compacted: false, reason: "the store is locked" }),`);
  const session = await start({ engine: writePlugin(home, body) });
  await say(session, "One.", "Two.", "/compact", "Three.");
  expect(await lastCompactEntry(session)).toMatchObject({
    status: "failed",
    reply: expect.stringMatching(/^Codex compacted/),
    error: "The engine failed: the store is locked.",
  });
  expect((await findingsOf(session)).map(({ rule }) => rule)).not.toContain("unstable-prefix");
});

test("an engine's own compaction is listed when its summary repeats, and a window that slides is not", async ({
  start,
  home,
  witness,
}) => {
  const body = `let [summary, covered] = ["", 0]; ${engineWith(`
    async assemble({ messages, prompt, runtimeContext }) {
      if (prompt === "Fold.") summary = (await runtimeContext.llm.complete({ messages: [{ role: "user", content: "Sum up" }] })).text;
      if (prompt === "Fold." || prompt === "Slide.") covered = messages.length;
      return { messages: [...(summary ? [{ role: "compactionSummary", summary }] : []), ...messages.slice(covered)], estimatedTokens: 0 };
    },`)}`;
  const session = await start({ engine: writePlugin(home, body) });
  for (const prompt of ["One.", "Fold.", "Slide.", "Fold.", "Slide.", "/compact", "Fold."]) {
    if (prompt === "Fold.") witness.plan({ text: "THE SAME" });
    await say(session, prompt);
  }
  expect((await compactionsOf(session)).filter(({ trigger }) => trigger === "auto")).toMatchObject(
    [2, 4, 6].map((turn) => ({ turn, audits: [{ backend: "engine", summary: "THE SAME" }] })),
  );
});

describe("a remote compaction", () => {
  const words = (count: number) => "word ".repeat(count);
  const emptyOnes = async (session) => (await findingsOf(session)).filter(({ rule }) => rule === "empty-compaction");

  test.for(["legacy", "summarizing"])("of two short turns on %s is no fault", async (engine, { start, witness }) => {
    const session = await start({ engine, ...compactingRemotely(witness) });
    witness.plan({}, {}, { text: "The user counted from one to two, and was answered each time." });
    await say(session, "One.", "Two.", "/compact");
    expect(await findingsOf(session)).toEqual([]);
    expect((await lastCompactEntry(session)).reply).toContain("plus an encrypted summary of unknown size");
    await say(session, "Three.");
    expect(await emptyOnes(session)).toEqual([]);
  });

  test("that keeps the earlier projections is empty, by the projection's fault", async ({ start, witness }) => {
    const session = await start({ engine: "sliding-window", ...compactingRemotely(witness) });
    await say(session, words(1500), "Two.", "Three.", "Four.", "/compact");
    expect(await emptyOnes(session)).toMatchObject([
      { blame: "projection", message: expect.stringMatching(/4,\d{3} are earlier projections/) },
    ]);
    expect((await lastCompactEntry(session)).reply).toMatch(/^Codex compacted, but freed next to nothing: 6,/);
  });

  test("is judged by the provider's counts, which show what is encrypted", async ({ start, witness }) => {
    const reasoning = { type: "reasoning", summary: [], encrypted_content: "gAAAA-thought" };
    const play = async (prompt, reply, [before, after]) => {
      const session = await start(compactingRemotely(witness));
      witness.plan(reply, { inputTokens: before }, {}, { inputTokens: after });
      await say(session, prompt, "Two.", "/compact");
      expect(await emptyOnes(session)).toEqual([]);
      await say(session, "Three.");
      return session;
    };
    expect(await emptyOnes(await play(words(5000), { items: [reasoning] }, [30_000, 20_000]))).toEqual([]);

    const outweighed = await play("One.", { text: words(5000) }, [20_000, 21_000]);
    expect(await emptyOnes(outweighed)).toMatchObject([
      { blame: "codex", message: expect.stringContaining("from 20,000 to 21,000 tokens") },
    ]);
    expect((await lastCompactEntry(outweighed)).reply).toMatch(/freed nothing.*20,000 → 21,000/);

    // A server that cuts its input reports the same count whatever it is sent.
    expect(await emptyOnes(await play("One.", { text: words(5000) }, [4096, 4096]))).toEqual([]);
  });
});
