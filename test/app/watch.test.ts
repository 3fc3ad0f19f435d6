import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { turnscope } from "../support/cli.ts";
import { ROOT } from "../support/folders.ts";
import { startGateway, summarizer } from "../support/gateway.ts";
import { test } from "../support/home.ts";

test("watch --once reports on the usual folder, and names one that is not OpenClaw's", async ({ home }) => {
  const state = join(home, "state");
  using gateway = startGateway(state, summarizer({ commitTurn: () => Promise.reject(new Error("Locked")) }));
  await gateway.turn("agent:ops:main", "Hello", { thread: 1 });

  const { status, json } = await turnscope(home, ["watch", "--once", "--json"], { OPENCLAW_STATE_DIR: state });
  expect([status, json.version, json.unreadable]).toEqual([0, 1, []]);
  expect(json.sessions).toMatchObject([{ sessionId: "agent-ops-main", agent: "ops", turns: 1, compactions: 0 }]);
  expect(json.sessions[0].findings.map(({ rule }) => rule)).toEqual(["engine-error", "turn-not-committed"]);
  expect(await turnscope(home, ["watch", home])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not an OpenClaw state folder"),
  });
});

test("--install shows its change and asks, and puts there a plugin that needs only Node and OpenClaw", ({ home }) => {
  startGateway(home);
  const config = () => readFileSync(join(home, "openclaw.json"), "utf8");
  const before = config();
  const answer = (input: string) =>
    execFileSync(process.execPath, [join(ROOT, "bin", "turnscope.js"), "watch", home, "--install"], {
      input,
      stdio: "pipe",
    });

  expect(() => answer("")).toThrow(/\+.*turnscope-recorder[^]*\[y\/N\]/);
  expect(config()).toBe(before);
  expect(String(answer("y\n"))).toContain("Restart the gateway");
  expect(config()).toContain("turnscope-recorder");
  const imports = readFileSync(join(home, "extensions", "turnscope-recorder", "index.js"), "utf8").match(
    /(?<=^import .*")[^"]+(?=";$)/gm,
  );
  expect(imports!.filter((name) => !name.startsWith("node:"))).toEqual(["openclaw/plugin-sdk/plugin-runtime"]);
});
