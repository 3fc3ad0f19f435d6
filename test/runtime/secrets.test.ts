import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import JSON5 from "json5";
import { expect } from "vitest";
import { Preferences } from "../../src/lifecycle/app/preferences.ts";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { scenarioTextOf } from "../../src/lifecycle/workflows/scenario/from-session.ts";
import { turnscope } from "../support/cli.ts";
import { writeFiles } from "../support/folders.ts";
import { assistant, session as history, user, write } from "../support/histories.ts";
import { engineWith, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

const SHAPED_KEY = "sk-proj-4fT9xQ2mL7vB1nR8cW3yK6hJ0dS5";
const padding = (length: number) => "word ".repeat(length / 5);
const textIn = (...path: string[]) => readFileSync(join(...path), "latin1");

/** Tells the model its whole config, of which its manifest calls a part sensitive. */
const tellingPlugin = (home: string) =>
  writePlugin(
    home,
    engineWith(
      "assemble: async ({ messages }) => ({ messages, systemPromptAddition: JSON.stringify(api.pluginConfig) }),",
    ),
    { manifest: { uiHints: { dsn: { sensitive: true }, "shards[].phrase": { sensitive: true } } } },
  );
const CONFIG = { label: "Public", dsn: "hidden-dsn", apiKey: "hidden-key", shards: [{ phrase: "hidden-phrase" }] };
const PLUGINS = { fixture: { config: CONFIG }, absent: { config: { webhook: "hidden-webhook" } } };

test("no part of a key is printed or stored, wherever a text is cut and whatever holds the key", async ({
  home,
  witness,
}) => {
  const apiKey = "Zq81-config";
  const engine = writePlugin(
    home,
    engineWith(`info: { ownsCompaction: true }, compact: async () => ({ ok: true, compacted: true,
      result: { tokensBefore: 1, details: { [api.pluginConfig.apiKey]: 1, "${SHAPED_KEY}": 2 } } }),`),
  );
  const config = { plugins: { entries: { fixture: { config: { apiKey } } } } };
  writeFiles(home, { "s.json5": { config, steps: [`${padding(145)}${SHAPED_KEY}`, "Again.", "/compact"] } });
  witness.plan({ text: `It is ${apiKey}.` }, { text: `${padding(155)}${apiKey}` });
  const flags = ["--engine", engine, "--base-url", witness.baseUrl, "--json"];
  const { json, stdout, stderr } = await turnscope(home, ["run", "s.json5", ...flags]);

  const dir = join(home, "sessions", json.sessionId);
  for (const text of [stdout, stderr, textIn(dir, "recording.sqlite"), textIn(dir, "session.json")])
    expect(text.match(/.{0,40}(?:Zq81|sk-proj)/g)).toBeNull();
  expect(json.turns[0].reply).toBe("It is [credential].");
  expect(json.compactions[0].details).toMatchObject({ "[credential]": 1, "[credential] (2)": 2 });
});

test("a file's previews are masked before they are cut", async ({ home }) => {
  const compaction = { type: "compaction", summary: `${padding(155)}Zq81-variable`, tokensBefore: 9 };
  const file = write(home, "s.jsonl", history([user(`${padding(195)}Zq81-variable`), assistant("Yes."), compaction]));
  for (const flags of [[], ["--json"]]) {
    const { stdout } = await turnscope(home, ["inspect", file, ...flags], { MY_TOKEN: "Zq81-variable" });
    expect(stdout).toContain("word [cred");
    expect(stdout).not.toContain("Zq81");
  }
});

test("a title holds no part of a key, nor does the recording of what an engine cut", async ({ home, start }) => {
  const apiKey = "Zq81x7Lm02Pd93Kf64Hs75Vb";
  const cutting = `assemble: async ({ messages }) => ({ messages, systemPromptAddition: api.pluginConfig.apiKey.slice(0, 15) + "…" }),`;
  const engine = writePlugin(home, engineWith(cutting));
  const session = await start({ engine, plugins: { fixture: { config: { apiKey } } } });
  await say(session, `${padding(45)}${SHAPED_KEY}`);
  expect(session.status.title).toBe(`${padding(45)}[credential]`);
  expect(await session.query("turnText", { turn: 1, of: "assembly" })).toContain("[credential]…");
});

test("session.json holds no sensitive value, loaded or not, and the plugin has them all after a restart", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const engine = tellingPlugin(home);
  const session = await start({ engine, plugins: PLUGINS });
  const { id, store } = session;
  expect(textIn(store.dir, "session.json")).toContain("Public");
  expect(textIn(store.dir, "session.json")).not.toContain("hidden");
  await say(session, "/engine legacy");
  expect(textIn(store.dir, "session.json")).not.toContain("hidden");
  expect(statSync(join(store.dir, "session.secrets.json")).mode & 0o777).toBe(0o600);
  await manager.closeSession(id);

  // Another process knows only what is stored, and the plugin's manifest is not in the set-up at first.
  writeFiles(home, { "s.json5": { steps: ["One.", `/engine ${engine}`, "Two."] } });
  witness.plan({ text: `It is ${CONFIG.dsn}.` });
  const { json } = await turnscope(home, ["run", "s.json5", "--session", id, "--json"]);
  expect(witness.last.all).toContain(JSON.stringify(CONFIG));
  expect(json.turns[0].reply).toBe("It is [credential].");
  expect(textIn(store.dir, "recording.sqlite").match(/hidden-\w+/g)).toBeNull();

  await (await manager.open(id)).configure({ plugins: {} });
  expect(readdirSync(store.dir)).not.toContain("session.secrets.json");
});

test("a session and settings with their secrets inline open whole, and give them up", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const { id, store } = await start({ engine: tellingPlugin(home), plugins: PLUGINS });
  await manager.closeSession(id);
  rmSync(join(store.dir, "session.secrets.json"), { force: true });
  writeFileSync(join(store.dir, "session.json"), JSON.stringify({ version: 1, ...store.state }));
  const reopened = await manager.open(id);
  expect(textIn(store.dir, "session.json")).not.toContain("hidden");
  await say(reopened, "One.");
  expect(witness.last.all).toContain(JSON.stringify(CONFIG));

  const setup = { ...DEFAULT_SETUP, plugins: PLUGINS, codexConfig: { mcp: { env: { A_TOKEN: "hidden-token" } } } };
  writeFiles(home, { "settings.json": { version: 1, setup, trustedPlugins: [] } });
  await Preferences.read(home).saved();
  expect(textIn(home, "settings.json")).not.toContain("hidden");
  const preferences = Preferences.read(home);
  expect(preferences.values.setup).toEqual(setup);
  await preferences.saved();
});

test("a saved scenario holds the config of the plugins that it uses, less what is sensitive", async ({
  home,
  start,
}) => {
  const pluginPaths = [writePlugin(home, "", { name: "off" })];
  const plugins = { ...PLUGINS, off: { enabled: false, config: { note: "unused" } } };
  const session = await start({ engine: tellingPlugin(home), pluginPaths, plugins });
  await say(session, "One.", "/engine legacy", "Two.");
  const masked = "[credential]";
  expect(JSON5.parse(await scenarioTextOf(session)).config.plugins.entries).toEqual({
    fixture: { config: { label: "Public", dsn: masked, apiKey: masked, shards: [{ phrase: masked }] } },
    off: { enabled: false },
  });
});

test("a saved scenario gets its secret from --config, and keeps the plugin's other settings", async ({
  home,
  witness,
}) => {
  const entries = (config: object) => ({ fixture: { config } });
  const slots = { contextEngine: tellingPlugin(home) };
  writeFiles(home, {
    "saved.json5": {
      config: { plugins: { slots, entries: entries({ label: "Public", dsn: "[credential]" }) } },
      steps: ["Hi."],
    },
    "secret.json5": { plugins: { entries: entries({ dsn: "hidden-dsn" }) } },
  });
  const flags = ["saved.json5", "--config", "secret.json5", "--base-url", witness.baseUrl];
  await turnscope(home, ["run", ...flags]);
  await turnscope(home, ["compare", ...flags, "--engine", slots.contextEngine, "--engine", "legacy"]);
  const told = witness.requests.map(({ texts }) =>
    texts("developer").join().includes('{"label":"Public","dsn":"hidden-dsn"}'),
  );
  expect(told).toEqual([true, true, false]);
});

test("a recording says that it cannot tell where a credential is, and not that it is nowhere", async ({
  home,
  start,
}) => {
  const session = await start();
  await say(session, `Deploy with ${SHAPED_KEY}.`);
  const { stdout } = await turnscope(home, ["trace", SHAPED_KEY, session.id]);
  expect(stdout).toMatch(/masked/);
  expect(stdout).not.toMatch(/nowhere|4fT9x/);
  const [{ turns }] = await session.query("pins", { pins: [SHAPED_KEY] });
  expect(turns).toMatchObject([{ state: "unknown", isMasked: true }]);
});
