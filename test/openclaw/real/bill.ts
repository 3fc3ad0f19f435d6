import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { usage } from "../../../src/lifecycle/app/commands/usage.ts";
import { sum } from "../../../src/lifecycle/support/basics.ts";
import { ROOT, writeFiles } from "../../support/folders.ts";
import { startModel } from "../model.ts";
import { pricedConfig, PRICES } from "./config.ts";
import { configure, dir, freshState, startGateway } from "./gateway.ts";

// Fills a small window on both runtimes, with the recorder, and holds `usage` to the model server's own bill.

const TURNS = 12;
const WINDOW = 48_000;
/** A utility call comes a moment after its turn, and the recorder waits three seconds for a call's session. */
const QUIET_MS = 8000;
const state = join(dir, "state");

using model = await startModel({ counts: true });

freshState();
configure(pricedConfig(dir, model.baseUrl, WINDOW));
execFileSync(process.execPath, [join(ROOT, "bin", "turnscope.js"), "watch", state, "--install", "--yes"]);
{
  await using gateway = await startGateway();
  for (let turn = 1; turn <= TURNS; turn += 1) {
    writeFiles(dir, { "workspace/notes.md": `Service ${turn} answered in time.\n`.repeat(450) });
    await Promise.all(["agent:main:one", "agent:codex:one"].map((key) => gateway.say(key, "Q1 with a tool")));
    console.error(`Turn ${turn} of ${TURNS}`);
  }
  for (let seen = ""; seen !== JSON.stringify(model.bill); await delay(QUIET_MS)) seen = JSON.stringify(model.bill);
}

const { rows, totals, unseen } = await usage(
  [state],
  { by: "kind" },
  { home: join(dir, "home"), signal: AbortSignal.timeout(60_000) },
);
const ours = Object.fromEntries(rows.map(({ key, requests, inputTokens }) => [key, { requests, inputTokens }]));
const billed = sum(
  Object.values(model.bill),
  (line) => (line.inputTokens * PRICES.input + line.requests * 5 * PRICES.output) / 1e6,
);
console.log({ ours, server: model.bill, cost: totals.cost, billed, unseen });
assert.deepEqual(Object.keys(model.bill).toSorted(), ["chat", "compaction", "memory-flush", "utility"]);
assert.deepEqual([ours, unseen], [model.bill, []]);
assert.ok(Math.abs(totals.cost! / billed - 1) < 0.001);
