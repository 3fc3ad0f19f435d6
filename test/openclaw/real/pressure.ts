import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { watchOnce } from "../../../src/lifecycle/app/commands/watch.ts";
import { ROOT, writeFiles } from "../../support/folders.ts";
import { scoreSession, type Truth } from "../../support/truth.ts";
import { startModel } from "../model.ts";
import { probingConfig } from "./config.ts";
import { configure, dir, freshState, startGateway } from "./gateway.ts";

// Plays long sessions at once, on an engine that forgets, and holds each answer of `trace` to what the model got.

const TURNS = 16;
/** The two on the built-in runtime send requests of the same size, at the same time. */
const SESSIONS = ["agent:main:one", "agent:main:two", "agent:codex:one"];
const state = join(dir, "state");
const configFile = join(state, "openclaw.json");
const readConfig = () => JSON.parse(readFileSync(configFile, "utf8"));

using model = await startModel({ counts: true });

function startAfresh() {
  freshState();
  const config = probingConfig(dir, model.baseUrl);
  const plugins = {
    allow: ["codex", "window-engine"],
    load: { paths: [join(import.meta.dirname, "window-engine")] },
    slots: { contextEngine: "window-engine", memory: "none" },
    entries: { codex: config.plugins.entries.codex, "window-engine": { enabled: true, config: { turns: 4 } } },
  };
  configure({ ...config, plugins });
  execFileSync(process.execPath, [join(ROOT, "bin", "turnscope.js"), "watch", state, "--install", "--yes"]);
}

/** A change to a plugin's settings has the running gateway load its plugins again. */
async function reloadPlugins() {
  const reloads = () => readFileSync(join(dir, "openclaw.log"), "utf8").split("config hot reload applied").length;
  const [config, before] = [readConfig(), reloads()];
  config.plugins.entries["window-engine"].config.turns = 3;
  writeFiles(state, { "openclaw.json": config });
  for (let patience = 600; reloads() === before; await delay(200)) assert.ok(patience-- > 0, "It did not reload");
}

startAfresh();
const truth = new Map(SESSIONS.map((key): [string, Truth] => [key, []]));
{
  await using gateway = await startGateway();
  for (let turn = 1; turn <= TURNS; turn += 1) {
    if (turn === TURNS / 2) await reloadPlugins();
    const idOf = (index: number) => (index + 1) * 100 + turn;
    writeFiles(dir, { "workspace/notes.md": `TKT-${turn + 10}\n${"The service answered in time.\n".repeat(200)}` });
    const fact = turn % 2 ? "KEEP" : "DROP";
    await Promise.all(SESSIONS.map((key, index) => gateway.say(key, `${fact}-${idOf(index)}. Q1 with a tool`)));
    const bodies = model.take().map(({ instructions, input }) => JSON.stringify([instructions, input]));
    for (const [index, key] of SESSIONS.entries())
      truth.get(key)!.push(bodies.findLast((body) => body.includes(`${fact}-${idOf(index)}`)));
    console.error(`Turn ${turn} of ${TURNS}`);
  }
  const around = { home: join(dir, "home"), signal: AbortSignal.timeout(60_000) };
  while ((await watchOnce(state, around)).sessions.some(({ running }) => running)) await delay(500);
}
writeFiles(dir, { "pressure.json": Object.fromEntries(truth) });

for (const [key, requests] of truth) {
  const score = await scoreSession(state, key, requests, join(dir, "home"));
  console.log(`${key}, recorded:`, score);
  assert.deepEqual([score.wrong, score.unknown], [[], 0]);
  assert.deepEqual(score.evidence, [key.includes("codex") ? "thread" : "captured"]);
  if (!key.includes("codex"))
    assert.equal(score.assembled, TURNS, "The engine's calls are recorded after a reload too");
}
rmSync(join(state, "turnscope"), { recursive: true });
for (const [key, requests] of truth) {
  const score = await scoreSession(state, key, requests, join(dir, "home"));
  console.log(`${key}, with nothing installed:`, score);
  assert.deepEqual([score.wrong, key.includes("codex") ? score.unknown : 0], [[], 0]);
}
