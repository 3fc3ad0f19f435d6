import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { sizeOfFolder } from "../../src/lifecycle/support/files.ts";
import { ROOT } from "../support/folders.ts";
import { INCIDENT, write } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { startServing } from "../support/served.ts";
import { stateFolder } from "../support/state-folder.ts";

/** What `npm install --omit=optional` would leave, taken from this checkout. */
function installSmall(dir: string) {
  const { files } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
  const needed = Object.keys(packages).filter(
    (path) => path && !["dev", "optional", "devOptional"].some((kind) => packages[path][kind]),
  );
  for (const path of ["package.json", ...files, ...needed])
    cpSync(join(ROOT, path), join(dir, path), { recursive: true });
  return join(dir, "bin", "turnscope.js");
}

test("the small install is under 100 MB, reads a gateway, and says how to add what it lacks", async ({ home }) => {
  const [program, state] = [installSmall(join(home, "small")), join(home, "state")];
  expect(await sizeOfFolder(join(home, "small"))).toBeLessThan(90e6);
  stateFolder(state);
  const file = write(home, "incident.jsonl", INCIDENT);
  const run = (...args: string[]) =>
    spawnSync(process.execPath, [program, ...args], { cwd: home, env: { TURNSCOPE_HOME: home }, encoding: "utf8" });

  const reading = [
    ["watch", state, "--once"],
    ["scan", state],
    ["usage", state, "--by", "part"],
    ["trace", "ops/42", file],
    ["inspect", file],
    ["export", file, "--out", "one.turnscope"],
    ["export", file, "--otlp", "./traces.jsonl"],
    ["evaluate", file],
  ];
  for (const args of reading) expect([args, run(...args)]).toMatchObject([args, { status: 0 }]);
  expect(run("run", "--runtime", "openclaw").stdout).toContain("The built-in runtime compacted");
  await using serving = await startServing(home, [], program);
  expect((await fetch(serving.url, { redirect: "manual" })).status).toBe(303);

  for (const args of [["run"], ["doctor"]]) {
    const { stdout, stderr } = run(...args);
    expect(stdout + stderr).toMatch(/needs the package @openai\/codex[^]*without\s+--omit=optional/);
  }
});
