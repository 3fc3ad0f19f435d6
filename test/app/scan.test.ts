import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import { expect } from "vitest";
import { turnscope } from "../support/cli.ts";
import { ROOT } from "../support/folders.ts";
import { fingerprintOf, jsonl, session, user } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { chat, put, stateFolder } from "../support/state-folder.ts";

test("scan reports on the usual folders, and its exit status serves cron", async ({ home }) => {
  const env = { OPENCLAW_STATE_DIR: join(home, "openclaw"), CODEX_HOME: join(home, "absent") };
  const scan = (...args: string[]) => turnscope(home, ["scan", ...args], env);
  expect(await scan()).toMatchObject({ status: 2, stderr: expect.stringContaining("Name a folder to scan") });

  using _store = stateFolder(env.OPENCLAW_STATE_DIR);
  const damaged = put(env.OPENCLAW_STATE_DIR, "damaged.jsonl", "garbage");
  const agentDir = join(env.OPENCLAW_STATE_DIR, "agents/main/agent");
  const before = fingerprintOf(agentDir);
  const { status, json } = await scan("--json");
  expect(fingerprintOf(agentDir)).toEqual(before);
  expect({ status, ...json }).toMatchObject({ status: 0, version: 1, read: 4, unreadable: [{ path: damaged }] });
  expect(json.sessions[0]).toMatchObject({
    path: join(env.OPENCLAW_STATE_DIR, "agents/main/agent/openclaw-agent.sqlite"),
    session: "broken",
    format: "openclaw-store",
    lastActive: "2026-03-01T09:00:05.000Z",
    findings: [{ rule: "empty-compaction", severity: "error", turn: 1 }],
  });

  expect(await scan("--fail-on", "error", "--mute", "empty-compaction")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/Could not read .*damaged[^]*FAILED/),
  });
  rmSync(damaged);

  const [failing, muted, ofOps, ...refused] = await Promise.all([
    scan("--fail-on", "warning"),
    scan("--fail-on", "warning", "--mute", "empty-compaction"),
    scan("--fail-on", "info", "--agent", "ops"),
    ...[["--since", "Tuesday"], ["--rule", "typo"], ["--agent", "typo"], ["nowhere"]].map((args) => scan(...args)),
  ]);
  expect([failing.status, muted.status, ofOps.status]).toEqual([1, 0, 0]);
  expect(failing.stdout).toMatch(
    /^error empty-compaction: 1 session[^]*Fix: [^]*--session broken.*\n {2}empty-compaction/,
  );
  expect(refused.map((each) => `${String(each.status)} ${each.stderr}`)).toEqual([
    expect.stringMatching(/^2 .*--since "Tuesday" is neither an age/),
    expect.stringMatching(/^2 .*no rule "typo"/),
    expect.stringMatching(/^2 .*The agents: (?:main, ops|ops, main)/),
    expect.stringMatching(/^2 .*nowhere: no such folder/),
  ]);
});

test("--fail-on fails where there is nothing to read", async ({ home }) => {
  mkdirSync(join(home, "empty"));
  expect(await turnscope(home, ["scan", "empty", "--fail-on", "error", "--json"])).toMatchObject({
    status: 1,
    json: { ok: false, failure: "no session to read" },
  });
});

test("--since goes by what a file holds, whatever its time", async ({ home }) => {
  utimesSync(put(home, "restored/s.jsonl", chat("Hello.")), 0, 0);
  const { json } = await turnscope(home, ["scan", "restored", "--since", "2026-02-01", "--json"]);
  expect(json.sessions).toMatchObject([{ title: "Hello." }]);
});

test.skipIf(process.platform === "win32")("closing the terminal leaves no copy of a file", async ({ home }) => {
  const long = session(Array.from({ length: 100_000 }, (_, index) => user(`Message ${index}`)));
  put(home, "archive/s.jsonl.zst", zstdCompressSync(jsonl(long)));
  const env = { ...process.env, TURNSCOPE_HOME: home };
  const child = spawn(process.execPath, [join(ROOT, "bin", "turnscope.js"), "scan", "archive"], { cwd: home, env });
  const copies = () => globSync("snapshots/*/*", { cwd: home });
  await expect.poll(copies, { interval: 5 }).not.toEqual([]);
  child.kill("SIGHUP");
  await once(child, "exit");
  expect(copies()).toEqual([]);
});
