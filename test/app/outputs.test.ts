import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { turnscope } from "../support/cli.ts";
import { INCIDENT, write } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { put } from "../support/state-folder.ts";

const MINE = "state/agents/main/sessions/mine.jsonl";

test.for([
  `export other.jsonl --otlp ${MINE}`,
  "export other.jsonl --otlp link.jsonl",
  `evaluate ${MINE} --html ${MINE}`,
  `watch state --once --otlp ${MINE}`,
  `watch state --otlp ${MINE}`,
  `compare --html ${MINE}`,
  `check summarizing --junit ${MINE}`,
])("%s is refused before any work, and the session stays", async (command, { home }) => {
  const mine = put(home, MINE, INCIDENT);
  const before = readFileSync(mine, "utf8");
  write(home, "other.jsonl", INCIDENT);
  symlinkSync(mine, join(home, "link.jsonl"));
  expect(await turnscope(home, command.split(" "))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^[^\n]*cannot be written: it is there already, and is not/),
  });
  expect(readFileSync(mine, "utf8")).toBe(before);
});

test("a report replaces an earlier report", async ({ home }) => {
  write(home, "s.jsonl", INCIDENT);
  for (const engine of ["summarizing", "sliding-window"]) {
    await turnscope(home, ["evaluate", "s.jsonl", "--engine", engine, "--html", "report.html"]);
    expect(readFileSync(join(home, "report.html"), "utf8")).toContain(engine);
  }
});
