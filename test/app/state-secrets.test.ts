import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { turnscope } from "../support/cli.ts";
import { assistant, session, user } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { put } from "../support/state-folder.ts";

// Each command is a process of its own, so none can have learnt a secret from another.

const SESSION = "state/agents/main/sessions/s.jsonl";
const quoting = (text: string) => session([user(`Try ${text} now.`), assistant("Noted.")]);

test.for([
  ["the config", { "openclaw.json": '{ gateway: { auth: { token: "plum-orchard-7" } } }' }],
  [
    "an included file",
    { "openclaw.json": '{ gateway: { $include: "./g.json5" } }', "g.json5": '{ password: "plum-orchard-7" }' },
  ],
  [".env", { "openclaw.json": "{}", ".env": "\uFEFFBOT_TOKEN=plum-orchard-7\r\n" }],
] as const)("a secret in %s is masked wherever a session quotes it", async ([, files], { home }) => {
  for (const [name, content] of Object.entries(files)) put(home, `state/${name}`, content);
  put(home, SESSION, quoting("plum-orchard-7"));
  const printed = await Promise.all(
    [
      "scan state --json",
      "watch state --once --json --content --otlp watched.jsonl",
      `export ${SESSION} --content --otlp exported.jsonl`,
    ].map((command) => turnscope(home, command.split(" "))),
  );
  const written = ["scan.cache", "watched.jsonl", "exported.jsonl"].map((name) =>
    readFileSync(join(home, name), "utf8"),
  );
  for (const text of [printed[0].stdout, printed[1].stdout, ...written]) {
    expect(text).toContain("Try [credential] now.");
    expect(text).not.toContain("orchard");
  }
});

test("a secret that the config gains later leaves the cache", async ({ home }) => {
  put(home, SESSION, quoting("plum-orchard-7"));
  for (const [config, title] of [
    ["{}", "Try plum-orchard-7 now."],
    ['{ apiKey: "plum-orchard-7" }', "Try [credential] now."],
  ]) {
    put(home, "state/openclaw.json", config);
    await turnscope(home, ["scan", "state"]);
    expect(readFileSync(join(home, "scan.cache"), "utf8")).toContain(title);
  }
});

test("a text that looks like a secret is found, and shown masked", async ({ home }) => {
  const key = "sk-proj-4fT9xQ2mL7vB1nR8cW3yK6hJ0dS5";
  put(home, SESSION, quoting(key));
  const [traced, part, searched, evaluated] = await Promise.all(
    [
      `trace ${key} ${SESSION}`,
      `trace ${key.slice(10, 24)} ${SESSION}`,
      `scan state --search ${key}`,
      `evaluate ${SESSION} --engine summarizing --pin ${key}`,
    ].map((command) => turnscope(home, [...command.split(" "), "--json"])),
  );
  for (const { json } of [traced, part]) expect(json.events).toMatchObject([{ state: "present" }]);
  expect(searched.json.sessions).toMatchObject([{ matches: [{ preview: "Try [credential] now." }] }]);
  const kept = join(home, "evaluations", evaluated.json.id);
  const stored = ["about.json", "report.json"].map((name) => readFileSync(join(kept, name), "utf8"));
  expect([traced.stdout, searched.stdout, evaluated.stdout, ...stored].join()).not.toContain(key.slice(10));
});
