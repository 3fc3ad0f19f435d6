import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { KeptEvaluations } from "../../../src/lifecycle/workflows/evaluate/kept.ts";
import { turnscope } from "../../support/cli.ts";
import { ROOT, writeFiles } from "../../support/folders.ts";
import { turn, writeSession } from "../../support/played-sessions.ts";
import { engineWith, writePlugin } from "../../support/plugins.ts";
import { test } from "../../support/sessions.ts";
import { FOR_EVER } from "../../support/witness.ts";
import { processesIn } from "./rig.ts";

const SUMMARIZING = engineWith(`
  afterTurn: ({ messages, runtimeContext }) =>
    runtimeContext.llm.complete({ messages: [{ role: "user", content: "Summarize " + messages.length }] }),`);
const DYING = engineWith(
  `assemble: async ({ messages }) => (messages.length > 2 ? process.exit(3) : { messages, estimatedTokens: 0 }),`,
);

// It finds processes through /proc.
test.runIf(process.platform === "linux")(
  "a killed evaluate leaves no process and no half result, and the next pays only for the rest",
  async ({ home, witness }) => {
    writeSession(home, [turn("Mind src/a.ts."), turn("Two."), turn("Three.", ["cat src/a.ts"])], "sessions/day.jsonl");
    writeFiles(home, { "sessions/rollout-cut.jsonl": "{" });
    const args = [
      "evaluate",
      join(home, "sessions"),
      "--engine",
      writePlugin(home, SUMMARIZING),
      "--base-url",
      witness.baseUrl,
    ];

    witness.plan({}, { hold: FOR_EVER });
    const env = { ...process.env, TURNSCOPE_HOME: home };
    const killed = spawn(process.execPath, [join(ROOT, "bin", "turnscope.js"), ...args, "--max-cost", "1000"], {
      env,
      stdio: "ignore",
    });
    try {
      await expect.poll(() => witness.requests.length, { timeout: 60_000 }).toBe(2);
      expect(processesIn(home)).toHaveLength(1);
    } finally {
      killed.kill("SIGKILL");
    }
    await once(killed, "exit");
    await expect.poll(() => processesIn(home)).toEqual([]);
    expect(existsSync(join(home, "evaluations"))).toBe(false);

    const dying = writePlugin(home, DYING, { name: "dying" });
    const { status, json, stderr } = await turnscope(home, [
      ...args,
      "--engine",
      dying,
      "--max-cost",
      "1000",
      "--min-recall",
      "90%",
      "--json",
    ]);
    expect(stderr).toContain("for about 2 calls");
    expect([status, witness.requests.length]).toEqual([1, 4]);
    expect(json).toMatchObject({
      ok: false,
      regressions: [],
      skipped: [{ path: expect.stringContaining("rollout-cut") }],
    });
    expect(json.runs).toMatchObject([
      { label: "fixture", recall: 1, needed: 1, summaries: { calls: 3 }, misses: [] },
      { label: "dying", failure: expect.stringMatching(/^Turn 3: assemble failed: .*exited with status 3/) },
    ]);
    expect(new KeptEvaluations(home).read(json.id).runs).toEqual(json.runs);
    expect([processesIn(home), readdirSync(join(home, "evaluating"))]).toEqual([[], []]);
  },
);
