import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { initEngine } from "../../src/lifecycle/app/commands/init.ts";
import { sizeOfFolder } from "../../src/lifecycle/support/files.ts";
import { playScenario } from "../../src/lifecycle/workflows/scenario/play.ts";
import { readScenario } from "../../src/lifecycle/workflows/scenario/scenario.ts";
import { turnscope } from "../support/cli.ts";
import { ROOT, writeFiles } from "../support/folders.ts";
import { test } from "../support/sessions.ts";

/** What `npm install` does, without a registry. */
async function install(dir: string) {
  const kit = join(dir, "node_modules", "turnscope-kit");
  mkdirSync(kit, { recursive: true });
  await promisify(execFile)("tar", [
    "-xzf",
    join(dir, "vendor", "turnscope-kit.tgz"),
    "-C",
    kit,
    "--strip-components=1",
  ]);
  for (const name of ["@types", "typescript", "vitest"])
    symlinkSync(join(ROOT, "node_modules", name), join(dir, "node_modules", name));
  return kit;
}

/** Resolves with what it printed if it failed. */
const failureOf = (cwd: string, program: string, ...args: string[]) =>
  promisify(execFile)(process.execPath, [join("node_modules", program), ...args], { cwd }).then(
    () => undefined,
    ({ stdout, stderr }) => stdout + stderr,
  );

test("a new engine passes its type check and its tests on the packed kit, which is small", async ({ home }) => {
  const { dir } = await initEngine("mine", home);
  const kit = await install(dir);
  expect(await sizeOfFolder(kit)).toBeLessThan(10_000_000);
  expect(JSON.parse(readFileSync(join(kit, "package.json"), "utf8")).dependencies).toBeUndefined();

  cpSync(join(ROOT, "test", "fixtures", "kit-user.ts"), join(dir, "more.test.ts"));
  expect(await failureOf(dir, "typescript/bin/tsc")).toBeUndefined();
  expect(await failureOf(dir, "vitest/vitest.mjs", "run", "--no-isolate", "--maxWorkers=1")).toBeUndefined();
});

test(
  "a new engine passes its scenario, and check with no warning of any kind",
  { timeout: 240_000 },
  async ({ home, start }) => {
    const { json: made } = await turnscope(home, ["init", "Last Turns", "--json"]);
    expect(made).toMatchObject({ version: 1, dir: join(home, "Last Turns"), id: "last-turns" });
    const scenario = await readScenario(join(made.dir, "scenario.json5"));
    // How long a call takes here depends on what else the machine is doing.
    const mutedRules = ["slow-step"];
    const played = await playScenario(await start({ ...scenario.setup, modelSource: "offline", mutedRules }), scenario);
    expect(played.flatMap(({ failures }) => failures)).toEqual([]);

    writeFiles(home, { "c.json5": { turnscope: { mutedRules } } });
    const { status, json } = await turnscope(home, [
      "check",
      made.dir,
      "--fail-on",
      "warning",
      "--config",
      "c.json5",
      "--json",
    ]);
    expect(json.findings.filter(({ severity }) => severity !== "info")).toEqual([]);
    expect(json.cases.filter((each) => each.status !== "passed")).toMatchObject([
      { id: "subagents", status: "skipped" },
    ]);
    expect([status, json]).toMatchObject([
      0,
      { host: "openclaw", verdict: { runsInOpenClaw: true, obstacles: [], correct: true }, logs: [], lacking: [] },
    ]);
  },
);

test("init overwrites nothing, and makes a usable id of any folder's name", async ({ home }) => {
  writeFiles(home, { "taken/index.ts": "mine", "cloned/.git/HEAD": "" });
  await expect(initEngine("taken", home)).rejects.toThrow("already holds index.ts");
  await expect(initEngine("taken/index.ts", home)).rejects.toThrow("is a file");
  await expect(initEngine("taken/index.ts/in", home)).rejects.toThrow("could not be written");
  expect(readFileSync(join(home, "taken", "index.ts"), "utf8")).toBe("mine");

  const ids = { cloned: "cloned", 'Café "2"': "cafe-2", 要約: "my-engine", legacy: "my-legacy" };
  for (const [name, id] of Object.entries(ids)) expect((await initEngine(name, home)).id).toBe(id);
});

test("a build has the types that the library's exports name", () => {
  expect(existsSync(join(ROOT, manifest.exports["."].types))).toBe(true);
});

test.skipIf(process.platform === "win32")(
  "init leaves nothing when the disk is full, and works later",
  async ({ home }) => {
    const command = [
      'ulimit -f 64 && exec "$@"',
      "sh",
      process.execPath,
      join(ROOT, "bin", "turnscope.js"),
      "init",
      "mine",
    ];
    await expect(promisify(execFile)("sh", ["-c", ...command], { cwd: home })).rejects.toThrow("could not be written");
    expect(existsSync(join(home, "mine"))).toBe(false);
    expect((await initEngine("mine", home)).id).toBe("mine");
  },
);
