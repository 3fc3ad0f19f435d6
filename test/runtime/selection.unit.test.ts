import { expect, test } from "vitest";
import { harnessIdFor } from "../../src/lifecycle/domain/settings/selection.ts";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { configShape, setupFromConfig } from "../../src/lifecycle/runtime/session/config-file.ts";

const pinned = (id: string) => ({ agentRuntime: { id } });

test.for([
  [{}, {}, "codex"],
  [{ model: "codex/gpt-5.5" }, {}, "codex"],
  [{ model: { primary: "OpenAI/gpt-5.5" } }, {}, "codex"],
  [{ model: "acme/big" }, {}, "openclaw"],
  [{ model: "acme/big" }, { acme: pinned("codex") }, "codex"],
  [{ model: "acme/big", models: { "acme/*": pinned("codex") } }, { acme: pinned("openclaw") }, "codex"],
  [{ model: "codex/gpt-5.5", models: { "codex/gpt-5.5": pinned("openclaw") } }, {}, "openclaw"],
  [{ model: "codex/gpt-5.5", ...pinned("OpenClaw") }, {}, "openclaw"],
])("the agent %j with the providers %j runs on %s", ([defaults, providers, expected]) => {
  const config = configShape.parse({ agents: { defaults }, models: { providers } });
  expect(harnessIdFor({ ...DEFAULT_SETUP, ...setupFromConfig(config, "config.json5") })).toBe(expected);
});
