import { join } from "node:path";
import { expect } from "vitest";
import { gatewaySetupOf } from "../../src/lifecycle/formats/openclaw/gateway-setup.ts";
import { agentsIn } from "../../src/lifecycle/formats/openclaw/state-paths.ts";
import { writeFiles } from "../support/folders.ts";
import { test } from "../support/home.ts";

test("what a config includes is merged with its own keys, and can move its sessions", ({ home }) => {
  writeFiles(home, {
    "openclaw.json": { $include: "base.json", plugins: { entries: {} }, agents: { entries: { main: {} } } },
    "base.json": {
      plugins: { slots: { contextEngine: "lossless" } },
      session: { store: join(home, "moved/list.json") },
    },
    "moved/list.json": {},
  });
  expect(gatewaySetupOf(home, undefined).engine).toBe("lossless");
  expect(agentsIn(home)[0].sessionDirs).toContain(join(home, "moved"));
});
