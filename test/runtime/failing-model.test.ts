import { describe, expect } from "vitest";
import { escalated, shell } from "../support/calls.ts";
import { writeFiles } from "../support/folders.ts";
import { startHostedService } from "../support/hosted.ts";
import { stepsOf } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";
import { FOR_EVER } from "../support/witness.ts";

const TWO_RETRIES = { "model_providers.endpoint.stream_max_retries": 2 };
const retriesOf = async (session) =>
  (await stepsOf(session)).filter(({ kind }) => kind === "retry").map(({ detail }) => detail);

describe.for(["codex", "openclaw"] as const)("on the %s runtime", (runtime) => {
  test("a server that sends no headers fails the turn at the limit, and the next turn works", async ({
    start,
    witness,
  }) => {
    const session = await start({ runtime, modelTimeoutSeconds: 2 });
    witness.plan({ wait: FOR_EVER });
    expect(await say(session, "Hello?")).toMatchObject({
      status: "failed",
      error: `The model sent nothing for 2 s (${witness.baseUrl})`,
    });
    expect(await say(session, "Again.")).toMatchObject({ status: "completed" });
  });

  test("a refusal that is still being tried again at the limit is told as that refusal", async ({ start, witness }) => {
    const session = await start({ runtime, modelTimeoutSeconds: 1 });
    witness.plan(...Array.from({ length: 20 }, () => ({ status: 401, error: "Bad key" })));
    const { error } = await say(session, "Hello?");
    expect(error).toMatch(/401.*Bad key/);
    expect(error).not.toContain("sent nothing");
  });

  test("each retry shows as it happens, and the end names the address, the status and the server's words", async ({
    start,
    witness,
  }) => {
    const session = await start({ runtime, codexConfig: TWO_RETRIES });
    const [refusal, lastAttempt] = [{ error: "No upstream", status: 502 }, Promise.withResolvers<void>()];
    witness.plan(refusal, refusal, { ...refusal, wait: lastAttempt.promise });
    const turn = say(session, "Hello?");
    await expect.poll(() => witness.requests).toHaveLength(3);
    expect(await retriesOf(session)).toEqual(["HTTP 502: No upstream", "HTTP 502: No upstream"]);
    lastAttempt.resolve();
    expect((await turn).error).toBe(`HTTP 502: No upstream (${witness.baseUrl}, 3 attempts)`);
  });

  test("an empty response fails the turn", async ({ start, witness }) => {
    witness.plan({ items: [] });
    expect(await say(await start({ runtime }), "Hello?")).toMatchObject({
      status: "failed",
      error: "The model's response was empty",
    });
  });
});

test("only the last attempt of a stream that was cut is the reply", async ({ start, witness }) => {
  const session = await start({ codexConfig: TWO_RETRIES });
  const cut = (text: string) => ({ text, hold: new Promise((resolve) => setTimeout(resolve)), cut: true });
  witness.plan(cut("First"), cut("Second"), cut("Third"));
  expect(await say(session, "Hello?")).toMatchObject({ status: "failed", reply: "Third" });

  witness.plan(cut("Broken"), { text: "Streaming", hold: FOR_EVER });
  const turn = say(session, "Again.");
  await expect.poll(() => session.status.streamedText).toBe("Streaming");
  session.stop();
  expect((await turn).reply).toBe("Streaming");
});

test("a tool, or the operator, may take longer than the model is allowed to", async ({ start, witness }) => {
  const [session, silent] = [await start({ modelTimeoutSeconds: 2 }), await start({ modelTimeoutSeconds: 2 })];
  const outlastLimit = async () => expect((await say(silent, "Hello?")).error).toContain("sent nothing for 2 s");
  const silence = { wait: FOR_EVER };
  witness.plan(shell("until [ -e done ]; do sleep 0.05; done"), silence, escalated("true"), silence);
  const turn = session.submit("Go.", { attended: true });
  await expect.poll(() => witness.requests).toHaveLength(1);
  await outlastLimit();
  writeFiles(session.store.workspace, { done: "" });
  await expect.poll(() => session.status.requests).toHaveLength(1);
  await outlastLimit();
  session.runner.operator.decide(session.status.requests[0].id, "deny");
  expect((await turn).result).toMatchObject({ status: "completed" });
});

test("signed in, the limit holds for a service that is silent and for one that is dead", async ({ start, home }) => {
  const service = await startHostedService(home);
  const session = await start({ modelSource: "sign-in", modelTimeoutSeconds: 2 });
  service.answer.mockReturnValueOnce(FOR_EVER as any);
  expect((await say(session, "Hello?")).error).toBe(`The model sent nothing for 2 s (${service.baseUrl})`);
  service.stop();
  expect((await say(session, "Anyone?")).error).toMatch(/^The model sent nothing for 2 s\. The last attempt .*refused/);
});
