import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect } from "vitest";
import { turnscope } from "../support/cli.ts";
import { ROOT, writeFiles } from "../support/folders.ts";
import { INCIDENT, write } from "../support/histories.ts";
import { test } from "../support/sessions.ts";
import { FOR_EVER } from "../support/witness.ts";

const BIN = join(ROOT, "bin", "turnscope.js");
const optionsIn = (home: string) => ({ cwd: home, env: { ...process.env, TURNSCOPE_HOME: home } });
const inShell = (home: string, line: string) =>
  new Promise<[unknown, string]>((resolve) => {
    execFile("sh", ["-c", `"$0" "$1" ${line}`, process.execPath, BIN], optionsIn(home), (error, _out, stderr) =>
      resolve([error?.code ?? 0, stderr]),
    );
  });

test.runIf(process.platform === "linux")(
  "output that cannot be written is a failure, and says so",
  async ({ home }) => {
    write(home, "incident.jsonl", INCIDENT);
    expect(await inShell(home, "inspect incident.jsonl --json > /dev/full")).toEqual([
      1,
      expect.stringMatching(/^turnscope: the output could not be written: ENOSPC.*\n$/),
    ]);
  },
);

test("a run whose reader has left goes on to its end", async ({ home }) => {
  writeFiles(home, { "s.json5": { steps: ["Hello"] } });
  const child = spawn(process.execPath, [BIN, "run", "s.json5", "--json", "--runtime", "openclaw"], optionsIn(home));
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("a home that cannot be used is named, with the way to choose another", async ({ home }) => {
  writeFiles(home, { taken: "" });
  const { status, stderr } = await turnscope(home, ["run"], { TURNSCOPE_HOME: join(home, "taken") });
  const advice = `${join(home, "taken")}: a file is in its place. Set TURNSCOPE_HOME to another folder.`;
  expect([status, stderr]).toEqual([2, expect.stringContaining(advice)]);
});

test("killing the launcher of an older Node ends the run", async ({ home, witness }) => {
  witness.plan({ hold: FOR_EVER });
  const older = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "20.0.0" })';
  const launcher = spawn(
    process.execPath,
    ["--import", older, BIN, "run", "--base-url", witness.baseUrl],
    optionsIn(home),
  );
  await expect.poll(() => witness.requests.length).toBe(1);
  launcher.kill("SIGKILL");
  // The run shares the launcher's pipes, which close only when it has ended too.
  await Promise.all([once(launcher.stdout.resume(), "close"), once(launcher.stderr.resume(), "close")]);
  expect(witness.requests).toHaveLength(1);
});
