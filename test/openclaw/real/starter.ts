import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as delay } from "node:timers/promises";
import { initEngine } from "../../../src/lifecycle/app/commands/init.ts";
import { startModel } from "../model.ts";
import { probingConfig } from "./config.ts";
import { configure, dir, freshState, startGateway } from "./gateway.ts";

// Runs the engine that `turnscope init` writes, as it is written and with nothing installed, on both runtimes.

/** More than the engine's share holds. `legacy` would keep it. */
const BULK = "bulk ".repeat(2000);
const AGENTS = ["main", "codex"];
const COMMIT_WAIT_MS = 60_000;

rmSync(join(dir, "first-engine"), { recursive: true, force: true });
const engine = await initEngine("first-engine", dir);
freshState();
using model = await startModel();
const config = probingConfig(dir, model.baseUrl);
configure({
  ...config,
  plugins: {
    allow: ["codex", engine.id],
    load: { paths: [engine.dir] },
    slots: { ...config.plugins.slots, contextEngine: engine.id },
    entries: { codex: config.plugins.entries.codex, [engine.id]: { enabled: true, config: { share: 0.01 } } },
  },
});

function commits() {
  using database = new DatabaseSync(join(dir, "state", `${engine.id}.sqlite`), { readOnly: true, timeout: 5000 });
  return database.prepare("SELECT key FROM commits").all().length;
}

await using gateway = await startGateway();
let turns = 0;
for (const agent of AGENTS) {
  const say = (text: string) => gateway.say(`agent:${agent}:starter`, text);
  /** Resolves with what the model got. The gateway replies before it commits. */
  async function ask(number: number, more = "") {
    assert.equal(await say(`Q${number} ${more}`), `A${number}`);
    turns += 1;
    for (const until = Date.now() + COMMIT_WAIT_MS; commits() < turns && Date.now() < until;) await delay(200);
    assert.equal(commits(), turns, `${agent}: Q${number} was not committed once`);
    return JSON.stringify(model.take().at(-1).input);
  }

  await ask(1, BULK);
  assert.match(await ask(2), /bulk.*A1/, `${agent}: the newest turn was not kept`);
  const third = await ask(3);
  assert.match(third, /Q2.*A2/, `${agent}: the newest turn was not kept`);
  assert.doesNotMatch(third, /bulk bulk/, `${agent}: the window did not move`);
  const compacted = await say("/compact");
  assert.match(compacted, /Compacted/, `${agent}: the compaction was not delegated`);
  await ask(4);
  console.error(`${agent}: the new engine assembled and committed four turns. ${compacted}`);
}
