import { join } from "node:path";
import { expect } from "vitest";
import { turnscope } from "../support/cli.ts";
import { test } from "../support/home.ts";
import { put, stateFolder } from "../support/state-folder.ts";

test("scan reports on the usual folders, and its exit status serves cron", async ({ home }) => {
  const env = { OPENCLAW_STATE_DIR: join(home, "openclaw"), CODEX_HOME: join(home, "absent") };
  const scan = (...args: string[]) => turnscope(home, ["scan", ...args], env);
  expect(await scan()).toMatchObject({ status: 2, stderr: expect.stringContaining("Name a folder to scan") });

  using _store = stateFolder(env.OPENCLAW_STATE_DIR);
  const damaged = put(env.OPENCLAW_STATE_DIR, "damaged.jsonl", "garbage");
  const { status, json } = await scan("--json");
  expect({ status, ...json }).toMatchObject({ status: 0, version: 1, read: 4, unreadable: [{ path: damaged }] });
  expect(json.sessions[0]).toMatchObject({
    path: join(env.OPENCLAW_STATE_DIR, "agents/main/agent/openclaw-agent.sqlite"),
    session: "broken",
    format: "openclaw-store",
    lastActive: "2026-03-01T09:00:05.000Z",
    findings: [{ rule: "empty-compaction", severity: "error", turn: 1 }],
  });

  const [failing, muted, ofOps, ...refused] = await Promise.all([
    scan("--fail-on", "warning"),
    scan("--fail-on", "warning", "--mute", "empty-compaction"),
    scan("--fail-on", "info", "--agent", "ops"),
    ...[["--since", "Tuesday"], ["--rule", "typo"], ["--agent", "typo"], ["nowhere"]].map((args) => scan(...args)),
  ]);
  expect([failing.status, muted.status, ofOps.status]).toEqual([1, 0, 0]);
  expect(failing.stdout).toMatch(/--session broken.*\n {2}error empty-compaction[^]*Could not read .*damaged/);
  expect(refused.map((each) => `${String(each.status)} ${each.stderr}`)).toEqual([
    expect.stringMatching(/^2 .*--since "Tuesday" is neither an age/),
    expect.stringMatching(/^2 .*no rule "typo"/),
    expect.stringMatching(/^2 .*The agents: (?:main, ops|ops, main)/),
    expect.stringMatching(/^2 .*nowhere: no such folder/),
  ]);
});
