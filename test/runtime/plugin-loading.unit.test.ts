import { join } from "node:path";
import { describe, expect } from "vitest";
import { readPluginSource } from "../../src/lifecycle/formats/plugin/source.ts";
import { resolvePluginConfig } from "../../src/lifecycle/runtime/plugins/config.ts";
import { writeFiles } from "../support/folders.ts";
import { test } from "../support/home.ts";

describe("finding a plugin", () => {
  test("the built twin wins, and a named entry finds its manifest", async ({ home }) => {
    const dir = writeFiles(join(home, "p"), {
      "package.json": { openclaw: { extensions: ["./src/main.ts"], runtimeExtensions: ["./dist/main.js"] } },
      "openclaw.plugin.json": '\uFEFF{\r\n  // saved on Windows\r\n  "id": "named",\r\n}\r\n',
      "src/main.ts": "",
      "dist/main.js": "",
    });
    expect(await readPluginSource(dir)).toEqual({ id: "named", root: dir, entry: join(dir, "dist/main.js") });
    expect(await readPluginSource(join(dir, "src/main.ts"))).toMatchObject({ id: "named", root: dir });
  });

  test("without a manifest, it is named after its file or folder", async ({ home }) => {
    writeFiles(home, { "package.json": {}, "tidy.ts": "", "keeper/src/plugin.ts": "" });
    expect((await readPluginSource(join(home, "tidy.ts"))).id).toBe("tidy");
    expect((await readPluginSource(join(home, "keeper/src/plugin.ts"))).id).toBe("keeper");
  });

  test("a missing entry is named, and likely ones are offered rather than guessed", async ({ home }) => {
    const dir = writeFiles(join(home, "p"), {
      "package.json": { openclaw: { extensions: ["./dist/index.js"] } },
      "index.ts": "",
    });
    await expect(readPluginSource(dir)).rejects.toMatchObject({
      message: expect.stringContaining("./dist/index.js is missing"),
      candidates: [join(dir, "index.ts")],
    });
  });

  test.for([
    [{ "package.json": { openclaw: { extensions: ["../other.js"] } } }, /outside its package/],
    [{ "index.js": "", "openclaw.plugin.json": "{ id: " }, /openclaw\.plugin\.json.*end of input/],
    [{ "index.js": "", "openclaw.plugin.json": {} }, /openclaw\.plugin\.json.*id/],
    [{ "notes.txt": "" }, /declares no entry/],
  ] as const)("%j is refused", async ([files, cause], { home }) => {
    await expect(readPluginSource(writeFiles(join(home, "p"), files))).rejects.toThrow(cause);
  });
});

describe("a plugin's config", () => {
  const configSchema = {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    type: "object",
    additionalProperties: false,
    properties: { keep: { type: "integer", default: 2 }, mode: { enum: ["fast", "exact"] } },
  };
  const source = { id: "p", root: "", entry: "", configSchema };

  test("gets its defaults, and the given object is left alone", () => {
    const given = { mode: "fast" };
    expect(resolvePluginConfig(source, given)).toEqual({ keep: 2, mode: "fast" });
    expect(given).toEqual({ mode: "fast" });
  });

  test("is refused with every fault named", () => {
    expect(() => resolvePluginConfig(source, { keep: "many", mode: "slow", kep: 1 })).toThrow(
      /"kep".*config\.keep must be integer.*config\.mode.*\["fast","exact"\]/,
    );
    const labelled = { ...source, uiHints: { keep: { label: "Turns to keep" } } };
    expect(() => resolvePluginConfig(labelled, { keep: "many" })).toThrow("Turns to keep (config.keep) must be");
  });
});
