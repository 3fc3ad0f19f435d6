import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { trace } from "../../src/lifecycle/app/commands/trace.ts";
import registerEngine from "../openclaw/real/window-engine/index.js";
import { startCollector } from "../support/collector.ts";
import { startGateway, storeOf } from "../support/gateway.ts";
import { test } from "../support/home.ts";
import { scoreSession } from "../support/truth.ts";

// The small counterpart of `test/openclaw/real/pressure.ts`, on an invented gateway.

const SESSIONS = ["agent:main:one", "agent:main:two"];
const TURNS = 8;

test("two sessions at once, on an engine that forgets, are traced as the model got them", async ({ home }) => {
  let factory;
  registerEngine({ pluginConfig: { turns: 2 }, registerContextEngine: (_id, given) => (factory = given) });
  using model = await startCollector();
  const truth: string[][] = [[], []];
  {
    using gateway = startGateway(home, () => ({ ...factory(), dispose() {} }), model.url);
    for (let turn = 1; turn <= TURNS; turn += 1) {
      const facts = SESSIONS.map((_key, index) => `${turn % 2 ? "KEEP" : "DROP"}-${index + 1}0${turn}`);
      await Promise.all(
        SESSIONS.map((key, index) => gateway.turn(key, `${facts[index]}. ${"More words. ".repeat(300)}`)),
      );
      facts.forEach((fact, index) =>
        truth[index].push(model.requests.findLast(({ body }) => body.includes(fact))!.body),
      );
    }
  }
  const ours = join(home, "ours");
  const scores = (path: string) =>
    Promise.all(SESSIONS.map((key, index) => scoreSession(path, key, truth[index], ours)));
  const exact = { right: TURNS * TURNS, unknown: 0, wrong: [], evidence: ["captured"] };
  for (const path of [home, storeOf(home, "main")]) expect(await scores(path)).toMatchObject([exact, exact]);
  expect((await trace("DOOR-1", home, {}, { home: ours })).events).toMatchObject([
    { file: "MEMORY.md", lastTurn: TURNS },
  ]);
  expect((await trace("KEEP-101", home, { session: SESSIONS[0] }, { home: ours })).events.at(-1)?.state).toBe(
    "only-in-summary",
  );
  const held = async () => (await inspect(home, { session: SESSIONS[0] }, { home: ours })).report.held;
  const sent = JSON.parse(truth[0].at(-1)!).input.filter(({ role }) => !["system", "developer"].includes(role));
  expect(await held()).toEqual({ turn: TURNS, evidence: "captured", items: sent.length + 1, itemsInDoubt: 0 });

  rmSync(join(home, "turnscope"), { recursive: true });
  for (const { wrong, unknown } of await scores(home)) expect([wrong, unknown > 0]).toEqual([[], true]);
  const inferred = (await held())!;
  expect(inferred).toMatchObject({ evidence: "inferred", doubt: expect.stringContaining("cut") });
  expect([inferred.items <= sent.length + 1, inferred.items + inferred.itemsInDoubt]).toEqual([true, TURNS * 2]);
});
