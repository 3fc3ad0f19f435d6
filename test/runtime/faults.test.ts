import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { newFolder } from "../support/folders.ts";
import { startWitness } from "../support/witness.ts";
import { COMPACTION_STEPS, FAULTS, setupFor, trialsOf, type Trial } from "./campaign/faults.ts";
import { startHostedWitness } from "./campaign/hosted-witness.ts";
import { Rig, SMALL_DISK } from "./campaign/rig.ts";

const trials = trialsOf(Number(process.env.FAULTS ?? 9), Number(process.env.FAULT_SEED ?? 1));
const timesIn = (texts: string[], text: string) => texts.join("\n").split(text).length - 1;

let rig: Rig;
let witness;

afterEach(async () => {
  witness.close();
  await rig.close();
  rmSync(rig.home, { recursive: true, force: true });
});

/** Holds a turn or a compaction at the step, with another message behind it, and strikes. Returns what was accepted. */
async function strike({ fault, step, variant }: Trial, sessionId: string) {
  const accepted: string[] = [];
  const send = async (text: string) => {
    const refusal = await rig.app.send(text);
    if (refusal) expect(refusal).toContain("could not be saved");
    else accepted.push(text);
  };
  const streaming = Promise.withResolvers<void>();
  const requests = witness.requests.length;
  if (step === "streaming") witness.plan({ text: "Half a reply", hold: streaming.promise });
  else await rig.app.breakAt(step);

  await (COMPACTION_STEPS.includes(step) ? rig.app.send("/compact") : send("[in flight]"));
  await expect.poll(() => (step === "streaming" ? witness.requests.length > requests : rig.app.isPaused())).toBe(true);
  await send("[waiting]");
  await FAULTS[fault].inject(rig, witness, variant);
  streaming.resolve();

  if (fault === "kill the app") {
    await expect.poll(() => rig.processes()).toEqual([]);
    rig.relaunch();
    await rig.app.open(sessionId);
  } else {
    await send("[late]");
    await rig.app.resume();
    await rig.app.finish();
  }
  if (fault === "fill the disk") rig.freeDisk();
  expect(existsSync(join(rig.home, "garbage")), "the garbage is still unsent").toBe(false);
  witness.forgetPlans();
  return accepted;
}

async function survives(trial: Trial) {
  rig = new Rig(SMALL_DISK ? mkdtempSync(join(SMALL_DISK, "t-")) : newFolder());
  witness = await (trial.model === "hosted" ? startHostedWitness(rig.home) : startWitness());
  const model = { modelSource: trial.model === "hosted" ? "sign-in" : "endpoint", baseUrl: witness.baseUrl };
  const sessionId = await rig.app.start({ ...DEFAULT_SETUP, ...model, ...setupFor(trial, rig.home) });
  await rig.app.say("[before]");

  const accepted = ["[before]", ...(await strike(trial, sessionId)), "[after]"];
  expect(await rig.app.say("[after]")).toMatchObject({ status: "completed" });
  expect(witness.last.all).toMatch(/\[before\].*\[after\]/s);
  await rig.app.close();
  await expect.poll(() => rig.processes()).toEqual([]);

  await rig.app.open(sessionId);
  const [timeline, transcript] = [await rig.app.timeline(), await rig.app.transcript()];
  const turns = timeline.filter(({ kind }) => kind === "turn");
  const shown = turns.flatMap(({ text, chat }) => [text, ...chat.map((line) => line.text)]);
  const mirrored = transcript.map(({ text }) => text);
  const counts = ["[before]", "[in flight]", "[waiting]", "[late]", "[after]"].map((text) => ({
    text,
    times: [timesIn(shown, text), timesIn(mirrored, text)],
  }));
  expect(counts).toEqual(counts.map(({ text }) => ({ text, times: accepted.includes(text) ? [1, 1] : [0, 0] })));

  expect(timeline.filter(({ status }) => status === "running")).toEqual([]);
  for (const { status, reply, error } of turns) expect(status === "completed" ? reply : error).toBeTruthy();
}

// It finds processes through /proc.
describe.runIf(process.platform === "linux")("the fault campaign", () => {
  const title = "$number: $fault at $step ($runtime, $model, $queueMode)";
  test.for(trials.slice(0, 3))(title, survives);
  test.for(trials.slice(3))(`${title}`, survives);
});
