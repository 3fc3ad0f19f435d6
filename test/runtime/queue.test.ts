import { expect } from "vitest";
import { chatOf, scriptedCodex, sentParams } from "../support/codex.ts";
import { say, test } from "../support/sessions.ts";
import { FOR_EVER } from "../support/witness.ts";

/** Starts a turn that the model holds open, and sends more messages meanwhile. */
async function sendDuringTurn(session, witness, texts: string[], hold?: Promise<unknown>) {
  const release = Promise.withResolvers();
  const count = witness.requests.length;
  witness.plan({ hold: hold ?? release.promise });
  const turn = session.submit("Start.", { attended: true });
  await expect.poll(() => witness.requests.length).toBe(count + 1);
  const all = Promise.all([turn, ...texts.map((text) => session.submit(text, { attended: true }))]);
  return () => (release.resolve(undefined), all.then((results) => new Set(results.map(({ spanId }) => spanId)).size));
}
const userWords = async (session) =>
  (await session.store.mirror.messages()).filter(({ role }) => role === "user").map(({ content }) => content);

test("steer batches into one turn/steer; a message that Stop overtakes is in the thread once", async ({
  start,
  witness,
}) => {
  const session = await start({ queueDebounceMs: 20 });
  const steers = () =>
    expect.poll(async () =>
      (await sentParams(session, "turn/steer")).map(({ input }) => input.map(({ text }) => text)),
    );
  const finish = await sendDuringTurn(session, witness, ["A", "B"]);
  await steers().toEqual([["A", "B"]]);
  await session.runner.codex.threads.connect().then((lease) => lease.call("account/read", {}));
  expect(await finish()).toBe(1);
  expect([witness.last.texts("user").at(-1), await chatOf(session)]).toEqual([
    "A\nB",
    ["steer: A", "steer: B", "final: reply 2"],
  ]);

  const finishAgain = await sendDuringTurn(session, witness, ["C"], FOR_EVER);
  await steers().toHaveLength(2);
  session.stop();
  await finishAgain();
  await say(session, "D");
  expect(witness.last.texts("user").filter((text) => text === "C")).toHaveLength(1);
  expect(await userWords(session)).toEqual(["Start.", "A", "B", "Start.", "C", "D"]);
});

test("a call that a steer cuts short is not counted as the call before it again, also after a resume", async ({
  manager,
  start,
  witness,
}) => {
  let session = await start({ queueDebounceMs: 0 });
  await say(session, "First.");
  await manager.closeSession(session.id);
  session = await manager.open(session.id);
  await (
    await sendDuringTurn(session, witness, ["A"], FOR_EVER)
  )();

  const [first, , last] = witness.requests;
  const { bill } = await session.query("overview", { offset: 0, limit: 1 });
  expect(bill.totals.inputTokens).toBe(first.tokens + last.tokens);
  const { columns } = await session.query("contextMap", {});
  expect(columns[1].bands.map(({ preview }) => preview)).toContain("A");
});

test("followup runs each message in a turn, and collect runs them in one", async ({ start, witness }) => {
  const session = await start({ queueDebounceMs: 0 });
  await expect(say(session, "/queue sideways")).rejects.toThrow("steer");
  await say(session, "/queue Followup");
  expect(await (await sendDuringTurn(session, witness, ["A", "B"]))()).toBe(3);
  await say(session, "/queue collect");
  expect(await (await sendDuringTurn(session, witness, ["C", "D"]))()).toBe(2);
  expect(await userWords(session)).toEqual(["Start.", "A", "B", "Start.", "C\n\nD"]);
});

test("scripted: a steer that a review refuses runs next", async ({ start, home, witness }) => {
  const up = `return method === "turn/steer" && tell({ id, error: { code: -32600, message: "cannot steer a review turn" } });`;
  const session = await start({ queueDebounceMs: 0, codexCommand: scriptedCodex(home, { up }) });
  const finish = await sendDuringTurn(session, witness, ["A"]);
  await expect.poll(() => sentParams(session, "turn/steer")).toHaveLength(1);
  expect(await finish()).toBe(2);
  expect(await userWords(session)).toEqual(["Start.", "A"]);
});
