import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { readConfigFile } from "../../src/lifecycle/runtime/session/config-file.ts";
import { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { isRunning, writeFiles } from "../support/folders.ts";
import { engineWith, logsOf, told, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

describe("loading a plugin", () => {
  test("TypeScript source runs from the config's paths and slot, with its settings", async ({
    home,
    start,
    witness,
  }) => {
    writeFiles(home, {
      "config.json5": `{ plugins: { load: { paths: ["./typed"] }, slots: { contextEngine: "typed-engine" },
        entries: { typed: { config: { word: "given" } } } } }`,
      "typed/openclaw.plugin.json": { id: "typed", configSchema: { properties: { size: { default: 7 } } } },
      "typed/tone.ts": `export enum Tone { Dry = "dry" }`,
      "typed/index.ts": `import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
        import { Tone } from "./tone.js";
        export default definePluginEntry({ register(api: any) {
          const { word } = api.config.plugins.entries.typed.config;
          api.registerContextEngine("typed-engine", async () => ({
            assemble: ({ messages }: any) => ({ messages, systemPromptAddition: [Tone.Dry, word, api.pluginConfig.size].join("/") }),
          }));
        } });`,
    });
    await say(await start(await readConfigFile(join(home, "config.json5"))), "Hello.");
    expect(witness.last.texts("developer").join()).toContain("dry/given/7");
  });

  test("a CommonJS build with only a command loads, and reaches the SDK by every route", async ({ home, start }) => {
    const dir = writeFiles(join(home, "built"), {
      "index.cjs": `const { createRequire } = require("node:module");
        module.exports = { default: { register: (api) => api.registerCommand({ name: "routes", async handler() {
          const required = createRequire(__filename)("openclaw/plugin-sdk/logging-core");
          const imported = await new Function("name", "return import(name)")("openclaw/plugin-sdk/core");
          return { text: required.redactSensitiveText("token=abcd1234efgh") + " " + typeof imported.delegateCompactionToRuntime };
        } }) } };`,
    });
    expect(await say(await start({ engine: dir }), "/routes")).toEqual({ text: "token=[credential] function" });
  });

  test("an import that is not provided is refused by name, and leaves no session", async ({ home, manager, start }) => {
    const engine = writePlugin(home, "", { imports: `import "openclaw/plugin-sdk/telepathy";` });
    await expect(start({ engine })).rejects.toThrow("openclaw/plugin-sdk/telepathy is not provided");
    expect(manager.list()).toEqual([]);
  });

  test("a member that is not provided is undefined, and reported by name", async ({ home, start }) => {
    const engine = writePlugin(
      home,
      `tell("types", [typeof readMinds, typeof api.session, typeof api.runtime.subagent]);
       api.on("before_sunrise", () => {});`,
      { imports: `import { readMinds } from "openclaw/plugin-sdk/core";` },
    );
    const session = await start({ engine });
    expect(await told(session, "types")).toEqual([["undefined", "undefined", "undefined"]]);
    const logs = (await logsOf(session)).map(({ message }) => message).join("\n");
    for (const name of ["plugin-sdk/core.readMinds", "api.session", "api.runtime.subagent", "before_sunrise"]) {
      expect(logs).toContain(`${name} is not provided`);
    }
  });

  test("it gets its own folders, a copy of the given state, and only the granted variables", async ({
    home,
    manager,
    start,
  }) => {
    vi.stubEnv("GRANTED_SETTING", "granted");
    vi.stubEnv("PRIVATE_SETTING", "private");
    const realState = writeFiles(join(home, "real-state"), { "notes/memory.txt": "remembered" });
    const engine = writePlugin(
      home,
      `const file = process.env.OPENCLAW_STATE_DIR + "/notes/memory.txt";
       const { GRANTED_SETTING, PRIVATE_SETTING } = process.env;
       tell("seen", { pid: process.pid, home: os.homedir(), tmp: os.tmpdir(), GRANTED_SETTING, PRIVATE_SETTING,
         state: fs.readFileSync(file, "utf8"), said: "The phrase is " + api.pluginConfig.phrase });
       fs.writeFileSync(file, "overwritten");`,
      {
        imports: `import fs from "node:fs"; import os from "node:os";`,
        manifest: { uiHints: { phrase: { sensitive: true } } },
      },
    );
    const plugins = { fixture: { env: ["GRANTED_SETTING"], config: { phrase: "open sesame" } } };
    const session = await start({ engine, pluginStateFrom: realState, plugins });
    vi.unstubAllEnvs();

    const [seen] = await told(session, "seen");
    expect(seen).toEqual({
      pid: expect.any(Number),
      home: expect.stringContaining(session.store.dir),
      tmp: expect.stringContaining(session.store.dir),
      GRANTED_SETTING: "granted",
      state: "remembered",
      said: "The phrase is [credential]",
    });
    expect(readFileSync(join(realState, "notes/memory.txt"), "utf8")).toBe("remembered");
    expect(isRunning(seen.pid)).toBe(true);
    await manager.closeSession(session.id);
    expect(isRunning(seen.pid)).toBe(false);
  });

  test("no code runs without consent; a saved source reloads, even after a broken save", async ({
    home,
    onTestFinished,
  }) => {
    let allowed = false;
    const manager = new SessionManager(home, { watchPlugins: true, confirmPlugin: async () => allowed });
    onTestFinished(() => manager.close());
    const ran = join(home, "ran");
    const version = (text: string) =>
      writePlugin(home, `fs.writeFileSync(${JSON.stringify(ran)}, ${text}); ${engineWith()}`, {
        imports: `import fs from "node:fs";`,
      });
    const setup = { ...DEFAULT_SETUP, engine: version(`"first"`) };
    await expect(manager.start({ setup })).rejects.toThrow("was not allowed to run");
    expect(existsSync(ran)).toBe(false);

    allowed = true;
    const session = await manager.start({ setup });
    writeFileSync(join(setup.engine, "index.mjs"), "export default function (");
    await expect.poll(async () => (await session.query("timeline", { limit: 1 })).entries[0]!.status).toBe("failed");
    version(`"second"`);
    await expect.poll(() => readFileSync(ran, "utf8")).toBe("second");
  });
});
