import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  mkdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import JSON5 from "json5";
import { expect, vi } from "vitest";
import { agentsIn } from "../../src/lifecycle/formats/openclaw/state-paths.ts";
import { RecorderChange } from "../../src/lifecycle/workflows/watch/installation.ts";
import { layersOf } from "../../src/lifecycle/workflows/watch/layers.ts";
import { writeFiles } from "../support/folders.ts";
import { loadRecorder } from "../support/gateway.ts";
import { test } from "../support/home.ts";

const BY_HAND = `// My gateway
{
  meta: { lastTouchedVersion: '2026.9.6' }, /* keep */
  gateway: { auth: { token: "hunter-two-hunter" } },
  plugins: { // the engine
    allow: ['codex', "notes",],
    load: { paths: [
      "~/notes", // mine
    ] },
    entries: {
      // tuned
      notes: { enabled: true },
    },
  },
}
`;

async function change(home: string, action: "install" | "uninstall") {
  const made = await RecorderChange.of(home, action);
  await made.apply(import.meta.filename);
  return { ...made.plan, text: readFileSync(join(home, "openclaw.json"), "utf8") };
}

test.for([
  ["with comments", BY_HAND],
  ["with a BOM and CRLF", `\uFEFF${BY_HAND.replaceAll("\n", "\r\n")}`],
  ["as OpenClaw writes it", `${JSON.stringify(JSON5.parse(BY_HAND), undefined, 2)}\n`],
  ["on one line", JSON.stringify(JSON5.parse(BY_HAND))],
  ["without plugins", '{\n  "meta": {}\n}'],
  ["with an empty list of allowed plugins", "{ plugins: { allow: [] } }"],
  ["with empty blocks", "{ plugins: { load: { paths: [] }, entries: {} } }"],
  ["with nothing", "{}"],
])("a config %s gains the recorder once, and comes back byte for byte", async ([, before], { home }) => {
  const file = join(home, "openclaw.json");
  writeFileSync(file, before);
  chmodSync(file, 0o640);
  const { text, pluginDir, diff } = await change(home, "install");

  const original = JSON5.parse(before);
  const { allow, load, entries } = original.plugins ?? {};
  expect(JSON5.parse(text)).toEqual({
    ...original,
    plugins: {
      allow: allow?.length ? ["turnscope-recorder", ...allow] : allow,
      load,
      entries: { ...entries, "turnscope-recorder": { enabled: true, hooks: { allowConversationAccess: true } } },
    },
  });
  expect(diff.lines.join()).toContain("turnscope-recorder");
  expect(diff.lines.join()).not.toContain("hunter-two");
  expect([readdirSync(pluginDir).length, statSync(file).mode & 0o777]).toEqual([4, 0o640]);
  expect(await change(home, "install")).toMatchObject({ text, diff: { lines: [] } });
  expect((await change(home, "uninstall")).text).toBe(before);
  expect(existsSync(pluginDir)).toBe(false);
});

test("uninstalling finds the recorder wherever it has been moved to", async ({ home }) => {
  const text = `{ plugins: { allow: [\n"a", // first\n'turnscope-recorder'], entries: { a: {}, // c\n "turnscope-recorder": {}, b: {} } } }`;
  writeFileSync(join(home, "openclaw.json"), text);
  const after = (await change(home, "uninstall")).text;
  expect(JSON5.parse(after)).toEqual({ plugins: { allow: ["a"], entries: { a: {}, b: {} } } });
  expect(after).toMatch(/\/\/ first[^]*\/\/ c/);
});

test.for([
  "{ plugins: { allow: ['turnscope-recorder'] } }",
  "{ plugins: { allow: ['codex', 'turnscope-recorder'] } }",
  "{ plugins: { entries: { 'turnscope-recorder': { config: { maxDays: 2 } } } } }",
])("what the user wrote of the recorder stays, in %s", async (before, { home }) => {
  writeFileSync(join(home, "openclaw.json"), before);
  await change(home, "install");
  expect((await change(home, "uninstall")).text).toBe(before);
  expect((await layersOf(home))[1].state).toBe("off");
});

test("an allow list is never emptied, which would allow every plugin", async ({ home }) => {
  const file = join(home, "openclaw.json");
  writeFileSync(file, "{ plugins: { allow: ['codex'] } }");
  writeFileSync(file, (await change(home, "install")).text.replace(/, *'codex'/, ""));
  expect(JSON5.parse((await change(home, "uninstall")).text)).toEqual({ plugins: { allow: ["turnscope-recorder"] } });
});

test.for(["stays", "has gone"])("an install through a link that %s is taken back", async (link, { home }) => {
  const [real, linked] = [join(home, "real"), join(home, "linked")];
  mkdirSync(real);
  symlinkSync(real, linked);
  writeFileSync(join(real, "openclaw.json"), "{}");
  const { text } = await change(linked, "install");
  expect((await change(real, "install")).text).toBe(text);
  if (link === "has gone") rmSync(linked);
  expect((await change(real, "uninstall")).text).toBe("{}");
});

test.for([
  ["{ plugins: { enabled: false } }", "switches all plugins off"],
  ["{ plugins: { deny: ['turnscope-recorder'] } }", "plugins.deny"],
  ["{ plugins: { $include: './plugins.json5' } }", "$include"],
  ["{ $include: './all.json5' }", "$include"],
  ["{ plugins: { allow: 'codex' } }", "plugins.allow"],
  ["{ plugins: ", "is not JSON5"],
])("%s is refused with its cause", async ([text, cause], { home }) => {
  writeFileSync(join(home, "openclaw.json"), text);
  await expect(change(home, "install")).rejects.toThrow(cause);
  expect(readdirSync(home)).toEqual(["openclaw.json"]);
});

test("an edit that was made after the change was shown is not overwritten", async ({ home }) => {
  writeFileSync(join(home, "openclaw.json"), "{}");
  const shown = await RecorderChange.of(home, "install");
  writeFileSync(join(home, "openclaw.json"), "{ cron: {} }");
  await expect(shown.apply(import.meta.filename)).rejects.toThrow("has changed meanwhile");
});

test("the recorder's layer follows it from installing to the gateway's end", async ({ home }) => {
  writeFileSync(join(home, "openclaw.json"), "{}");
  const layer = async () => (await layersOf(home)).map(({ state, detail }) => `${state}: ${detail}`)[1];
  expect(await layer()).toMatch(/^off: Installing it would add every engine call/);
  await change(home, "install");
  expect(await layer()).toMatch(/^partly: .*in no running gateway/);
  loadRecorder(home).fire("gateway_start");
  expect(await layer()).toMatch(/^partly: .*only its hooks/);
  const { fire } = loadRecorder(home, new Map());
  expect(await layer()).toMatch(/^on: It is attached/);
  fire("gateway_stop");
  expect(await layer()).toMatch(/^partly: .*in no running gateway/);
});

test("an earlier release's recorder is moved to where any gateway finds it, and can then be taken back", async ({
  home,
}) => {
  const plugins = {
    load: { paths: ["/home/node/.openclaw/turnscope/plugin", "~/notes"] },
    entries: { "turnscope-recorder": {} },
  };
  writeFiles(home, { "openclaw.json": { plugins }, "turnscope/plugin/package.json": {} });
  expect((await layersOf(home))[1]).toMatchObject({ state: "partly", offer: "install" });
  expect(JSON5.parse((await change(home, "install")).text).plugins.load.paths).toEqual(["~/notes"]);
  expect([readdirSync(join(home, "turnscope")), readdirSync(join(home, "extensions"))]).toEqual([
    [],
    ["turnscope-recorder"],
  ]);
  expect((await change(home, "uninstall")).text).not.toContain("turnscope");
});

test.for(["OPENCLAW_CONFIG_READONLY", "OPENCLAW_NIX_MODE"])(
  "%s keeps the config and its folder as they are",
  async (name, { home }) => {
    writeFileSync(join(home, "openclaw.json"), "{}");
    vi.stubEnv(name, "1");
    await expect(change(home, "install")).rejects.toThrow(`${name}=1 says`);
    expect(readdirSync(home)).toEqual(["openclaw.json"]);
    vi.stubEnv(name, "0");
    expect((await change(home, "install")).text).toContain("turnscope-recorder");
    writeFileSync(join(home, ".env"), `${name}=1`);
    await expect(change(home, "uninstall")).rejects.toThrow(`${name}=1 says`);
  },
);

test.for(["/home/node/.openclaw", "~/.openclaw", "/data/state"])(
  "what the gateway keeps under %s is found under our name for that",
  (theirs, { home }) => {
    const config = {
      session: { store: `${theirs}/moved/{agentId}/sessions.json` },
      agents: { entries: { ops: { agentDir: `${theirs}/ops` } } },
    };
    writeFiles(home, { "openclaw.json": config, "moved/ops/.keep": "", "ops/.keep": "" });
    expect(agentsIn(home)[0].stores).toEqual(
      ["agents/ops/agent", "ops", "moved/ops"].map((dir) => join(home, dir, "openclaw-agent.sqlite")),
    );
  },
);
