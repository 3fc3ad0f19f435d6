import assert from "node:assert/strict";
import { GATEWAY_SETTINGS } from "../../../src/lifecycle/domain/settings/gateway-settings.ts";
import { quietConfig } from "./config.ts";
import { configure, dir, freshState, runOpenClaw } from "./gateway.ts";

// Every setting that a finding names has to be one that OpenClaw's schema takes.

function isValid(settings: [string, unknown][]) {
  const provider = { baseUrl: "http://127.0.0.1:9/v1", api: "openai-responses", models: [{ id: "m", name: "m" }] };
  const config: any = { ...quietConfig(dir), models: { providers: { p: provider } } };
  for (const [path, value] of settings) {
    const keys = path.replace("providers.*.models.*", "providers.p.models.0").split(".");
    keys.slice(0, -1).reduce((parent, key) => (parent[key] ??= {}), config)[keys.at(-1)!] = value;
  }
  configure(config);
  return runOpenClaw("config", "validate").status === 0;
}

freshState();
assert.ok(isValid(Object.entries(GATEWAY_SETTINGS)), "OpenClaw refuses a setting that a finding names");
assert.ok(!isValid([["agents.defaults.heartbeat.isolated", true]]), "OpenClaw takes a setting that it does not have");
console.log(`OpenClaw takes all ${Object.keys(GATEWAY_SETTINGS).length} settings that findings name.`);
