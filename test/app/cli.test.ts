import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { RULE_IDS } from "../../src/lifecycle/analysis/rules/index.ts";
import { shell } from "../support/calls.ts";
import { turnscope } from "../support/cli.ts";
import { writeFiles } from "../support/folders.ts";
import { INCIDENT, write } from "../support/histories.ts";
import { engineWith, writePlugin } from "../support/plugins.ts";
import { test } from "../support/sessions.ts";

test("run plays the demo on the offline model, and --session goes on from it", async ({ home }) => {
  const { status, json } = await turnscope(home, ["run", "--json"]);
  expect([status, new Set(json.turns.map((turn) => turn.status))]).toEqual([0, new Set(["completed"])]);
  expect(json.host).toBe("openclaw");
  const audits = json.compactions.flatMap((compaction) => compaction.audits);
  expect(new Set(audits.map(({ backend }) => backend))).toEqual(new Set(["engine", "codex-app-server"]));
  for (const { tokensBefore, tokensAfter } of audits) expect(tokensAfter).toBeLessThan(tokensBefore);

  writeFiles(home, {
    "s.json5": '\uFEFF// More\r\n{ steps: ["The code is 4711.", "What is the code?", "Who won the cup?",], }',
  });
  const more = await turnscope(home, ["run", "s.json5", "--session", json.sessionId, "--json"]);
  expect(more.json).toMatchObject({
    sessionFile: json.sessionFile,
    turns: [{}, { reply: expect.stringContaining("4711") }, { reply: "That is not in the context that I was given." }],
  });
  const traced = await turnscope(home, ["trace", "4711", json.sessionId, "--json"]);
  expect(traced.json.events).toMatchObject([{ state: "present", turn: json.turns.length + 1 }]);
});

test("run --from gives the model a file's history, and each unmet expectation fails the run", async ({
  home,
  witness,
}) => {
  const wrong = { inRequest: "ops/42", notInRequest: "OPS-1187", maxTokens: 50, noFindings: "engine-bypassed" };
  const right = { inRequest: "OPS-1187", notInRequest: "ops/42", maxTokens: 9000, noFindings: "engine-error" };
  writeFiles(home, { "s.json5": { steps: [wrong, right].map((expected) => ({ say: "Go on.", expect: expected })) } });
  witness.plan({ inputTokens: 9000 }, { inputTokens: 9000 });
  const flags = ["--from", write(home, "old.jsonl", INCIDENT), "--engine", writePlugin(home, engineWith())];
  const { status, stdout } = await turnscope(home, ["run", "s.json5", ...flags, "--base-url", witness.baseUrl]);

  expect(witness.requests[0].all).toMatch(/A deploy is planned.*OPS-1187/s);
  expect([status, ...stdout.match(/(?<=FAILED: ).{0,40}/g)!]).toEqual([
    1,
    '"ops/42" is not in the request',
    '"OPS-1187" is in the request',
    "The request has 9,000 tokens, over the c",
    "There is a finding of engine-bypassed: O",
  ]);
});

test("bad usage and bad input exit with 2 and name the cause", async ({ home }) => {
  writeFiles(home, { "torn.json5": "{\n steps: [\n 'a' 'b' ] }", "key.json5": { steps: [{ sai: "a" }] } });
  const causes = {
    "run torn.json5": "at 3:6",
    "run key.json5": "steps[0]",
    "run --engine nowhere": "nowhere",
    "run --session ../codex": "There is no session",
    "check legacy --case none": 'There is no case "none"',
    "inspect missing.jsonl": "no such file",
  };
  for (const [line, cause] of Object.entries(causes)) {
    const { status, json } = await turnscope(home, [...line.split(" "), "--json"]);
    expect([status, json.error], line).toEqual([2, expect.stringContaining(cause)]);
  }
  expect(readdirSync(join(home, "sessions"))).toEqual([]);
});

test("inspect names the compaction that lost a pinned text", async ({ home }) => {
  const { json } = await turnscope(home, ["inspect", write(home, "s", INCIDENT), "--pin", "ops/42", "--json"]);
  expect(json).toMatchObject({
    format: "openclaw-session",
    messageCount: 8,
    contextMessageCount: 7,
    compactions: [{ audits: [{ summary: "A deploy is planned.", counts: { dropped: 2, kept: 4 } }] }],
    findings: [{ rule: "pinned-fact-lost" }],
    warnings: [],
  });
  expect(json.rules.map(({ id }) => id)).toEqual(RULE_IDS);
  expect(json.rules).toEqual(
    expect.arrayContaining([
      { id: "pinned-fact-lost", status: "ran" },
      { id: "over-budget", status: "ran", missing: ["assembly"] },
      { id: "engine-error", status: "skipped", missing: ["assembly"] },
    ]),
  );
});

test("doctor passes here, and fails for a Codex that is not there", async ({ home }) => {
  writeFiles(home, { "state/openclaw.json": { plugins: { load: { paths: [join(home, "state/turnscope/plugin")] } } } });
  expect(await turnscope(home, ["doctor"], { OPENCLAW_STATE_DIR: join(home, "state") })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/a turn was captured[^]*warning OpenClaw's recorder: .*in no running gateway/),
  });
  const config = { plugins: { entries: { codex: { config: { appServer: { command: "./no-codex" } } } } } };
  writeFiles(home, { "c.json5": config });
  const { status, json } = await turnscope(home, ["doctor", "--config", "c.json5", "--json"]);
  expect([status, json.checks[0]]).toMatchObject([1, { name: "Codex", status: "failed" }]);
});

test("a planted key reaches the model's endpoint, and no recording, log, export or bundle", async ({
  home,
  manager,
  witness,
}) => {
  const keys = {
    OPENAI_API_KEY: "planted-model-key",
    GRANTED_TOKEN: "planted-granted-key",
    config: "planted-config-key",
  };
  const chatty = `console.log(process.env.GRANTED_TOKEN, api.pluginConfig.apiKey);
    ${engineWith("assemble: async ({ messages }) => ({ messages, estimatedTokens: 0, systemPromptAddition: api.pluginConfig.apiKey }),")}`;
  const config = { plugins: { entries: { fixture: { config: { apiKey: keys.config }, env: ["GRANTED_TOKEN"] } } } };
  writeFiles(home, {
    "s.json5": {
      config,
      steps: ["Show the environment.", { say: "Again.", expect: { status: "failed" } }, "/diagnostics"],
    },
  });
  witness.plan(shell("env"), {}, { error: `Incorrect API key provided: ${keys.OPENAI_API_KEY}` });
  const flags = ["--engine", writePlugin(home, chatty), "--base-url", witness.baseUrl, "--json"];
  const { status, json, stdout, stderr } = await turnscope(home, ["run", "s.json5", ...flags], keys);
  expect([status, witness.last.headers.authorization]).toEqual([0, `Bearer ${keys.OPENAI_API_KEY}`]);
  expect(witness.last.all).toContain(keys.config);
  expect(witness.last.all).not.toContain(keys.OPENAI_API_KEY);

  const dir = join(home, "sessions", json.sessionId);
  await manager.export(json.sessionId, [], join(dir, "export"));
  const kept = ["export", "recording.sqlite", join("diagnostics", readdirSync(join(dir, "diagnostics"))[0])];
  for (const text of [stdout, stderr, ...kept.map((name) => readFileSync(join(dir, name), "latin1"))])
    expect(text.match(/.{0,80}planted-\w+-key/g)).toBeNull();
  expect(readFileSync(json.sessionFile, "utf8")).not.toContain(keys.OPENAI_API_KEY);
});
