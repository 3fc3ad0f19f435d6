import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { test } from "../support/home.ts";
import { WATCH_FAULTS, WatchRig } from "./campaign/watch.ts";

const names = Object.keys(WATCH_FAULTS);
const seed = Number(process.env.FAULT_SEED ?? 1);
const [faults] = fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), { seed, numRuns: 1 });

test.runIf(process.platform === "linux")(`the fault campaign, on a watch: ${faults.join(", ")}`, async ({ home }) => {
  const rig = new WatchRig(home);
  const turns = () => rig.printed.filter(({ type }) => type === "turn");
  {
    await using _running = rig;
    await rig.startWatch();
    for (const fault of faults) {
      await rig.tell(`[during: ${fault}]`);
      await WATCH_FAULTS[fault](rig);
      await rig.tell(`[after: ${fault}]`).then(() => rig.tell());
      await expect.poll(() => turns().at(-1)).toMatchObject({ text: `[after: ${fault}]`, status: "completed" });
    }
  }
  expect(turns().map(({ turn }) => turn)).toEqual(Array.from({ length: faults.length * 2 + 1 }, (_, at) => at + 1));
  expect(rig.printed.filter(({ type }) => type === "finding")).toEqual([]);
  expect([rig.watch.exitCode, readdirSync(join(home, "snapshots"))]).toEqual([0, []]);
});
