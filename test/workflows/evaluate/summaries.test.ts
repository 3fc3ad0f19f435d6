import { globSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { Application } from "../../../src/lifecycle/app/application.ts";
import { evaluated } from "../../support/evaluations.ts";
import { writeFiles } from "../../support/folders.ts";
import { filler, turn, writeSession } from "../../support/played-sessions.ts";
import { say, test } from "../../support/sessions.ts";
import { startVendors } from "../../support/vendors.ts";
import { FOR_EVER } from "../../support/witness.ts";

const LONG = [
  turn("One.", ["ls src", "src/old.ts"]),
  ...[1, 2].map((at) => turn("Go.", [`make ${at}`, filler(1500)])),
  turn("End."),
];
const pays = { allow: async () => ({}) };
const cachedIn = (home: string) => globSync("**/summaries/**/*.json", { cwd: home });

describe.for(["codex", "openclaw"])("under legacy on %s", (runtime) => {
  const setupFor = (baseUrl: string, more = {}) => ({
    setup: { runtime, modelSource: "endpoint", baseUrl, tokenBudget: 2000, ...more },
  });

  test.for([
    [{ text: "It began wi", cut: true }, "was cut off"],
    [{ text: " " }, "was empty"],
  ] as const)("the summary %j is neither scored nor kept", async ([plan, cause], { home }) => {
    const vendors = await startVendors();
    onTestFinished(() => void vendors.close());
    const play = () => evaluated(home, [writeSession(home, LONG)], setupFor(vendors.baseUrl("openai-responses")), pays);
    vendors.plan(plan);
    expect(await play()).toMatchObject({
      spent: { calls: 1 },
      runs: [{ recall: null, failure: expect.stringContaining(cause) }],
    });
    expect(cachedIn(home)).toEqual([]);
    expect((await play()).runs[0].failure).toBeUndefined();
  });

  test("Cancel ends the wait for a summary", async ({ home, witness }) => {
    const stopping = new AbortController();
    witness.plan({ wait: FOR_EVER });
    const evaluation = evaluated(home, [writeSession(home, LONG)], setupFor(witness.baseUrl), {
      ...pays,
      signal: stopping.signal,
    });
    await expect.poll(() => witness.requests).toHaveLength(1);
    stopping.abort();
    expect(await evaluation).toMatchObject({ cancelled: true });
  });

  test("so does the limit on a compaction", async ({ home, witness }) => {
    witness.plan({ wait: FOR_EVER });
    const request = setupFor(witness.baseUrl, { compactionTimeoutSeconds: 0.2 });
    const { runs } = await evaluated(home, [writeSession(home, LONG)], request, pays);
    expect(runs[0].failure).toContain("timed out after 0.2 s");
  });
});

test("deleting a session deletes its summaries, and those that 051bad0 may have kept of it", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const session = await start({ runtime: "openclaw" });
  await say(session, filler(1500), filler(1500), "End.");
  await manager.closeSession(session.id);
  const request = { setup: { modelSource: "endpoint", baseUrl: witness.baseUrl, tokenBudget: 2000 } };
  await evaluated(home, [writeSession(home, LONG)], request, pays);
  writeFiles(home, { "summaries/before.json": {} });
  utimesSync(join(home, "summaries", "before.json"), 1, 1);
  const ofOthers = cachedIn(home);

  await evaluated(home, [session.id], request, pays);
  expect(cachedIn(home).length).toBeGreaterThan(ofOthers.length);
  writeFiles(home, { "summaries/since.json": {} });
  const application = new Application(home);
  onTestFinished(() => application.close());
  application.refreshList();
  await application.deleteSession(session.id);
  expect(cachedIn(home)).toEqual(ofOthers);
  expect(application.evaluations.kept.list()).toMatchObject([{ title: "session.jsonl" }]);
});
