import { describe, expect } from "vitest";
import { bundledScenario } from "../../src/lifecycle/workflows/scenario/bundled.ts";
import { findingsIn, unmetExpectations } from "../../src/lifecycle/workflows/scenario/expectations.ts";
import { playScenario } from "../../src/lifecycle/workflows/scenario/play.ts";
import { PIXEL } from "../support/calls.ts";
import { entriesOf } from "../support/codex.ts";
import { expectShownAsHeld, recordedRequests, startHostedService } from "../support/hosted.ts";
import { say, test } from "../support/sessions.ts";
import { CODEX_VERSIONS } from "../support/versions.ts";

const SIGNED_IN = { modelSource: "sign-in", queueDebounceMs: 0 } as const;

describe.for(CODEX_VERSIONS)("Codex $version", ({ version, codexCommand }) => {
  test.for(["gpt-5.5", "gpt-6-astra"])(
    "signed in on %s, every request shown is the one that the server held",
    async (model, { start, manager, home }) => {
      const service = await startHostedService(home);
      let session = await start({ ...SIGNED_IN, model, codexCommand });
      const { threadId } = await say(session, "The key is in ops/42.");
      const slowly = async (text: string) => {
        service.model.setScript(threadId, { kind: "turn", actions: [{ delayMs: 400 }] });
        const [before, turn] = [service.held.length, session.submit(text, { attended: true })];
        await expect.poll(() => service.held.length, { interval: 5 }).toBe(before + 1);
        return { turn };
      };

      await session.submit("Look at this.", { images: [PIXEL] });
      expect((await say(session, 'call exec_command {"cmd":"echo marker","login":false}')).reply).toContain("marker");
      expect((await say(session, 'call memory_search {"query":"cat"}')).reply).toContain("results");

      service.dropSockets();
      await say(session, "After a reconnect.");

      const steered = await slowly("Steer this.");
      await Promise.all([session.submit("Steered.", { attended: true }), steered.turn]);
      expect(JSON.stringify(service.held.at(-1).input)).toMatch(/Steer this\..*Steered\./);

      const stopped = await slowly("Stop this.");
      session.stop();
      expect((await stopped.turn).result).toMatchObject({ status: "interrupted" });
      await say(session, "After Stop.", "/compact", "After the compaction.");

      await manager.closeSession(session.id);
      session = await manager.open(session.id);
      await say(session, "After a restart.", "And once more.");

      service.refuseSockets();
      expect(await say(session, "Over HTTP.")).toMatchObject({ status: "completed", threadId });

      const shown = await expectShownAsHeld(session, service.held);
      expect(shown.find(({ turn }) => turn === 2).wire.sentItems).toBe(1);
      expect(shown.at(-1).wire).toBeUndefined();
      expect(await findingsIn(session)).toEqual([]);
    },
  );

  test.for(["offline", "offline-hosted"] as const)(
    "the demo is sound on the %s model",
    async (modelSource, { start, home }) => {
      const service = await startHostedService(home);
      const demo = await bundledScenario("demo");
      const session = await start({ ...demo.setup, modelSource, codexCommand });
      const played = await playScenario(session, demo);
      expect(played.flatMap(({ failures }) => failures)).toEqual([]);
      const asked = (await entriesOf(session)).filter(({ text }) => text === "Which was the lagging host?");
      expect(asked.map(({ reply }) => reply!.includes("db-replica-7"))).toEqual([false, true]);
      expect(session.runner.codex.threads.version).toBe(version);

      const [first] = await session.query("compactions", undefined);
      const fates = await session.query("auditEntries", { spanId: first.audits[0].spanId });
      expect(fates.filter(({ preview }) => /^(?:We are moving|What could go)/.test(preview))).toMatchObject([
        { fate: "kept" },
        { fate: "kept" },
      ]);
      expect(first.audits[0].encrypted).toBe(modelSource === "offline-hosted");
      // Nothing can be said to be missing from an encrypted summary.
      expect((await session.query("findings", { pins: demo.pins })).map(({ rule }) => rule)).toEqual(
        modelSource === "offline" ? ["pinned-fact-lost"] : [],
      );
      if (modelSource === "offline-hosted") await expectShownAsHeld(session, service.held);
    },
  );

  test("a sub-agent's requests go under the turn that started it, even once that has ended", async ({
    start,
    home,
  }) => {
    const service = await startHostedService(home);
    const answer = Object.getPrototypeOf(service.model).answer.bind(service.model);
    const parentIsDone = Promise.withResolvers<void>();
    service.answer.mockImplementation(async (request, metadata, manner) => {
      if (metadata.parent_thread_id) await parentIsDone.promise;
      return answer(request, metadata, manner);
    });
    const session = await start({ ...SIGNED_IN, model: "gpt-6-astra", codexCommand });
    await say(session, "First.", 'call spawn_agent {"task_name":"helper","message":"Count.","fork_turns":"none"}');
    await expect.poll(() => service.held.filter(({ metadata }) => metadata.parent_thread_id)).toHaveLength(1);
    parentIsDone.resolve();

    const ofSubagent = async () => (await recordedRequests(session)).filter(({ purpose }) => purpose === "subagent");
    await expect.poll(ofSubagent).toHaveLength(1);
    const [held, [shown]] = [service.held.find(({ metadata }) => metadata.parent_thread_id), await ofSubagent()];
    expect(shown).toMatchObject({ turn: 2, agentThreadId: held.metadata.thread_id, body: { input: held.input } });

    await say(session, "Third.");
    expect((await recordedRequests(session)).at(-1).body.input).toHaveLength(service.held.at(-1).input.length);
  });

  test("a remote compaction is counted, and what is encrypted is unknown", async ({ start, home }) => {
    const service = await startHostedService(home);
    const session = await start({ modelSource: "offline-hosted", codexCommand });
    await session.submit("Which host lags?", { script: [{ text: "The lagging host must be db-replica-7." }] });
    const second = await session.submit("Thanks.");
    const [{ id }] = await session.query("requests", { rootId: second.spanId });
    const { rows } = await session.query("rows", { list: "request", id, limit: 3 });
    expect(rows.map(({ role, tokens, encrypted, onWire }) => [role, tokens, encrypted, onWire])).toEqual([
      ["reasoning", undefined, true, false],
      ["assistant", 13, false, false],
      ["user", 2, false, true],
    ]);
    expect(await unmetExpectations(session, second, { inRequest: ["db-replica-7"], notInRequest: ["db-9"] })).toEqual(
      [],
    );
    expect(await unmetExpectations(session, second, { notInRequest: ["db-replica-7"] })).toHaveLength(1);

    await say(session, "/compact");
    const { usage } = await service.answer.mock.results.at(-1)!.value;
    expect(await session.query("costs", undefined)).toMatchObject({
      compactionCalls: 1,
      compactionInputTokens: usage.input_tokens,
    });

    const last = await session.submit("Which host is the lagging host?");
    expect(last.result).toMatchObject({ reply: expect.stringContaining("db-replica-7") });
    expect(await unmetExpectations(session, last, { notInRequest: ["db-replica-7"] })).toEqual([
      'It is unknown whether "db-replica-7" is in the request: it has an encrypted summary',
    ]);
  });
});

test("a hosted compaction that keeps the earlier projections is not called a success", async ({ start }) => {
  const session = await start({ modelSource: "offline-hosted", engine: "sliding-window" });
  const facts = (turn: number) =>
    Array.from({ length: 120 }, (_unused, line) => `Fact ${turn}-${line} holds.`).join(" ");
  await say(session, ...[1, 2, 3, 4].map(facts), "/compact", "Go on.");
  expect((await entriesOf(session)).at(-2)!.reply).toMatch(/^Codex compacted, but freed (?:next to )?nothing/);
  expect(await findingsIn(session)).toContainEqual(
    expect.objectContaining({ rule: "empty-compaction", blame: "projection" }),
  );
});
