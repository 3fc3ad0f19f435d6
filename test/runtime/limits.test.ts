import { appendFileSync, truncateSync } from "node:fs";
import { expect } from "vitest";
import { turnscope } from "../support/cli.ts";
import { scriptedCodex } from "../support/codex.ts";
import { jsonl, session, user, write } from "../support/histories.ts";
import { engineWith, writePlugin } from "../support/plugins.ts";
import { test } from "../support/sessions.ts";

// Each input would take far more than this to parse, and the command would then die.
const heapOf = (megabytes: number) => ({ NODE_OPTIONS: `--max-old-space-size=${megabytes}` });
const DEEP = `"[".repeat(5e6) + "]".repeat(5e6)`;

test("a file's line that is too long or too deep costs that line alone", async ({ home }) => {
  const [header, first, last] = session([user("First"), user("Last")]);
  const path = write(home, "s.jsonl", [header, first]);
  truncateSync(path, 400 * 2 ** 20);
  appendFileSync(path, `\n{"a":${"[".repeat(5e6)}${"]".repeat(5e6)}}\n${jsonl([last])}`);
  const { json } = await turnscope(home, ["inspect", path, "--json"], heapOf(192));
  expect(json).toMatchObject({
    messageCount: 2,
    warnings: [
      "Line 3 was skipped: it is longer than the limit of 64 MB.",
      "Line 4 was skipped: it is nested deeper than the limit of 100 levels.",
    ],
  });
});

test("scripted: Codex's line that is too long or too deep fails the turn, and the next one works", async ({ home }) => {
  const up = `const text = params?.input?.[0].text ?? "";
    if (text.endsWith("Deep")) return console.log(${DEEP}) ?? true;
    const flood = () => process.stdout.write("x".repeat(2 ** 20), (error) => error || flood());
    if (text.endsWith("Endless")) return flood() || true;`;
  const config = {
    plugins: { entries: { codex: { config: { appServer: { command: scriptedCodex(home, { up }) } } } } },
  };
  write(home, "s.json5", JSON.stringify({ config, steps: ["Deep", "Endless", "Hello."] }));
  const { json } = await turnscope(home, ["run", "s.json5", "--json"], heapOf(256));
  expect(json.turns).toMatchObject([
    { status: "failed", error: expect.stringContaining("nested deeper than the limit of 100 levels") },
    { status: "failed", error: expect.stringContaining("longer than the limit of 128 MB") },
    { status: "completed" },
  ]);
});

test("a plugin's result that is too large or too deep costs its step", async ({ home }) => {
  const engine = engineWith(`async assemble({ prompt }) {
    const content = prompt === "Large" ? "x".repeat(2 ** 28) : JSON.parse("[".repeat(200) + "]".repeat(200));
    return { messages: [{ role: "user", content }], estimatedTokens: 0 };
  },`);
  const failing = async (step: string) => {
    write(home, `${step}.json5`, JSON.stringify({ steps: [step] }));
    const { json } = await turnscope(
      home,
      ["run", `${step}.json5`, "--engine", writePlugin(home, engine), "--json"],
      heapOf(256),
    );
    expect(json.turns).toMatchObject([{ status: "completed" }]);
    return json.findings.find(({ rule }) => rule === "engine-error").message;
  };
  expect(await failing("Large")).toContain("larger than the limit of 256 MB");
  expect(await failing("Deep")).toContain("nested deeper than the limit of 100 levels");
});
