import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { sum } from "../../../src/lifecycle/support/basics.ts";
import { ROOT, writeFiles } from "../../support/folders.ts";
import { startModel } from "../model.ts";
import { pricedConfig, PRICES } from "./config.ts";
import { configure, dir, freshState, startGateway } from "./gateway.ts";

// Has `evaluate` change a real gateway's config, says the same things again, and holds the saving to the prediction.

const TURNS = 20;
const TOLERANCE = 0.15;

using model = await startModel({ counts: true });
const billed = () =>
  sum(Object.entries(model.bill), ([kind, { inputTokens, requests }]) =>
    kind === "utility" ? 0 : (inputTokens * PRICES.input + requests * 5 * PRICES.output) / 1e6,
  );

async function converse(name: string) {
  const before = billed();
  await using gateway = await startGateway();
  for (let turn = 1; turn <= TURNS; turn += 1) {
    writeFiles(dir, { "workspace/notes.md": `Service ${turn} answered in time.\n`.repeat(450) });
    await Promise.all(["main", "codex"].map((agent) => gateway.say(`agent:${agent}:${name}`, "Q1 with a tool")));
    console.error(`${name}: turn ${turn} of ${TURNS}`);
  }
  return billed() - before;
}

freshState();
configure(pricedConfig(dir, model.baseUrl, 128_000));
const before = await converse("before");
const command = [join(ROOT, "bin", "turnscope.js"), "evaluate", join(dir, "state"), "--apply", "--yes", "--json"];
const { verdict, calibration, change, applied } = JSON.parse(
  execFileSync(process.execPath, command, { encoding: "utf8", stdio: ["ignore", "pipe", 2], maxBuffer: Infinity }),
);
console.log({ verdict, calibration, before });
assert.ok(applied);

const saved = before - (await converse("after"));
console.log({ predicted: change.saving, saved, bill: model.bill });
assert.ok(Math.abs(change.saving / saved - 1) < TOLERANCE);
