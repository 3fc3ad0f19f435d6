import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import JSON5 from "json5";
import { expect } from "vitest";
import { editOfConfig } from "../../../src/lifecycle/workflows/evaluate/gateway/edits.ts";
import { recordMiss } from "../../../src/lifecycle/workflows/evaluate/miss-recording.ts";
import { turnscope } from "../../support/cli.ts";
import { beatingGateway } from "../../support/evaluated-gateway.ts";
import { evaluated, inThisThread } from "../../support/evaluations.ts";
import { sample } from "../../support/histories.ts";
import { test } from "../../support/home.ts";
import { filler, turn, writeSession } from "../../support/played-sessions.ts";
import { engineWith, writePlugin } from "../../support/plugins.ts";

const keeping = (count: number) =>
  engineWith(`assemble: async ({ messages }) => ({ messages: messages.slice(-${count}), estimatedTokens: 0 }),`);

test("a gateway is played as it is, and the verdict ends in a change that --apply makes", async ({ home }) => {
  const { dir, configFile } = beatingGateway(home);
  const before = readFileSync(configFile, "utf8");
  const { status, json } = await turnscope(home, ["evaluate", dir, "--json"]);
  expect([status, json.runs.map(({ label }) => label)]).toEqual([
    0,
    [
      "legacy",
      "legacy, contextTokens=75000",
      "legacy, contextTokens=50000",
      "legacy, keepRecentTokens=8000",
      "legacy, isolated heartbeats",
    ],
  ]);
  expect(json.runs[0]).toMatchObject({ isCurrent: true, tokenBudget: 100_000, threads: 0 });
  expect(json.calibration.modelled / json.calibration.real).toBeCloseTo(1, 1);
  // Nothing was compacted, so this set-up is the whole history, with the same pauses.
  expect(json.ceiling.cost / json.runs[0].cost).toBeCloseTo(1, 1);
  expect(json.verdict).toMatch(/^Change to legacy, isolated heartbeats: it saves \d\d%, or \$[\d.]+ a month/);
  expect(json.change.edits).toEqual([{ path: ["agents", "defaults", "heartbeat", "isolatedSession"], value: true }]);
  expect(JSON.stringify(json)).not.toContain("sk-written-out");

  const refused = await turnscope(home, ["evaluate", dir, "--apply"]);
  expect([refused.status, readFileSync(configFile, "utf8")]).toEqual([1, before]);
  expect((await turnscope(home, ["evaluate", dir, "--apply", "--yes"])).stderr).toMatch(/^\+.*isolatedSession/m);
  const after = readFileSync(configFile, "utf8");
  expect([after.includes("// Ours"), JSON5.parse(after).agents.defaults.heartbeat]).toEqual([
    true,
    { every: "30m", isolatedSession: true },
  ]);
});

test("an engine that the user did not name runs only after a yes, and no other plugin ever does", async ({ home }) => {
  const engine = writePlugin(home, keeping(400), {
    manifest: { kind: "context-engine", configSchema: { properties: { tailCount: { type: "integer" } } } },
  });
  const { dir } = beatingGateway(home, {
    load: { paths: [engine, join(home, "gone")] },
    entries: { fixture: { config: { tailCount: 8 } } },
  });
  const labels = async (...flags: string[]) => {
    const { json } = await turnscope(home, ["evaluate", dir, "--session", "chat", "--json", ...flags]);
    return { json, ofEngine: json.runs.filter(({ label }) => label.startsWith("fixture")) };
  };
  const unasked = await labels();
  expect([unasked.ofEngine, unasked.json.notes[0]]).toEqual([[], expect.stringMatching(/^fixture was not run/)]);
  expect((await labels("--yes")).ofEngine).toMatchObject([
    { label: "fixture", settings: { tailCount: 8 }, cost: expect.any(Number) },
    { label: "fixture, tailCount=4", settings: { tailCount: 4 } },
  ]);
  expect((await labels("--engine", "fixture")).json.runs.map(({ label }) => label)).toEqual(["legacy", "fixture"]);
  expect(await turnscope(home, ["evaluate", dir, "--session", "other"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("holds no session other"),
  });
});

test("a gateway's own config, with its key written out, serves for an offline evaluation of any file", async ({
  home,
}) => {
  const { configFile } = beatingGateway(home, { load: { paths: [join(home, "gone")] } });
  const file = writeSession(home, [turn("Hello.")]);
  const { status, json } = await turnscope(home, [
    "evaluate",
    file,
    "--config",
    configFile,
    "--offline",
    "--engine",
    "legacy",
    "--json",
  ]);
  expect([status, json.pricing.from]).toEqual([0, "config"]);
});

test("a miss does not open where the engine has changed and keeps the name", async ({ home }) => {
  const file = writeSession(home, [
    turn("One.", ["ls src", "src/old.ts"]),
    turn("Two.", ["make", filler(50)]),
    turn("Three.", ["cat src/old.ts"]),
  ]);
  const setup = { engine: writePlugin(home, keeping(4)), projection: "structured" };
  const { id } = await evaluated(home, [file], { setup });
  writePlugin(home, keeping(400));
  await expect(recordMiss({ id, run: 0, miss: 0 }, { home, ...inThisThread })).rejects.toThrow(
    /keeps src\/old.ts.*evaluate again/,
  );
});

test("the real gateway's sessions are modelled within a tenth of what its model server billed", async ({
  home,
  skip,
}) => {
  const archive = sample("gateway/legacy-48k.tar.xz") ?? skip("The public samples are not at hand");
  execFileSync("tar", ["-xf", archive, "-C", home, "legacy-48k/state", "legacy-48k/truth.jsonl"]);
  const truth = readFileSync(join(home, "legacy-48k", "truth.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  for (const key of ["agent:main:main", "agent:cx:main"]) {
    const billed = truth
      .filter(({ session, kind }) => session === key && kind !== "utility")
      .reduce((all, { cost }) => all + cost, 0);
    const { json } = await turnscope(home, [
      "evaluate",
      join(home, "legacy-48k", "state"),
      "--session",
      key,
      "--engine",
      "legacy",
      "--json",
    ]);
    expect(Math.abs(json.runs[0].cost / billed - 1)).toBeLessThan(0.1);
  }
});

test("a change that would write a credential, or its mask, is left to the user", async ({ home }) => {
  const { configFile: file } = beatingGateway(home);
  for (const value of ["[credential]", "a-new-value"]) {
    const edits = [{ path: ["plugins", "entries", "fixture", "config", "apiKey"], value }];
    await expect(editOfConfig({ file, edits })).rejects.toThrow("config.apiKey holds a credential");
  }
});
