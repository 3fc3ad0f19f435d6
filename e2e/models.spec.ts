import { join } from "node:path";
import { expect } from "@playwright/test";
import { readConfigFile } from "../src/lifecycle/runtime/session/config-file.ts";
import { scriptedCodex } from "../test/support/codex.ts";
import { writeFiles } from "../test/support/folders.ts";
import { engineWith, writePlugin } from "../test/support/plugins.ts";
import { ollamaConfig, startVendors, SUMMARY_ENGINE } from "../test/support/vendors.ts";
import { CODEX_VERSIONS } from "../test/support/versions.ts";
import { sessionOn, sessionWith, test } from "./app.ts";

for (const { version, codexCommand = "" } of CODEX_VERSIONS) {
  test(`the demo runs as on the hosted service, on Codex ${version}`, async ({ launch }) => {
    const window = await launch(sessionWith());
    const { page, button, choose, entries, idle, pane, tab } = window;
    await button("Settings").click();
    await choose("Source", "offline-hosted");
    await page.getByLabel("Codex binary").fill(codexCommand);
    await button("Save").click();
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await button("Run the demo").click();
    await idle(9);
    await expect(button("Offline model, as hosted gpt-5.5")).toBeVisible();
    await expect(page.getByRole("combobox", { name: "Runtime" })).toContainText(`codex ${version}`);

    await entries.nth(1).getByRole("button").first().click();
    await tab("Request");
    await expect(pane).toContainText(/Items on the wire\s*1 of \d+/);
    await expect(pane.getByRole("row", { name: /Encrypted reasoning/ })).toContainText("unknown");
    await expect(pane.locator(".row").last()).toContainText(/What could go wrong.*on the wire/);
    if (!codexCommand) await window.review("hosted-request");

    await tab("Findings");
    await expect(pane).toContainText("No findings");
  });
}

test("a retry shows while it happens, and a Codex that is untried is named", async ({ launch, witness, home }) => {
  const codexCommand = scriptedCodex(home, {
    down: `if (id === 0) return tell({ id, result: { userAgent: "turnscope/0.160.1" } })`,
  });
  const codexConfig = { "model_providers.endpoint.stream_max_retries": 1 };
  const window = await launch(sessionOn(witness, { codexCommand, codexConfig }));
  const [refusal, lastAttempt] = [{ error: "Broken", status: 500 }, Promise.withResolvers<void>()];
  witness.plan(refusal, { ...refusal, wait: lastAttempt.promise });
  await window.type("Hello?");
  await expect(window.entries.last()).toContainText("retry 1 HTTP 500");
  await expect(window.page.getByText("and not with 0.160.1")).toBeVisible();
  await window.review("retry");
  lastAttempt.resolve();
  await window.idle(1);
  await expect(window.entries.last()).toContainText(`(${witness.baseUrl}, 2 attempts)`);
});

test("a config for ollama runs, and each request says where it went", async ({ launch, home }) => {
  const vendors = await startVendors();
  const config = ollamaConfig(vendors.origin, writePlugin(home, engineWith(SUMMARY_ENGINE)), {
    allowModelOverride: true,
  });
  const setup = await readConfigFile(join(writeFiles(home, { "openclaw.json": config }), "openclaw.json"));
  const window = await launch(sessionWith(setup));
  const { button, page, pane, send, tab } = window;
  await button("Run it").click();
  await send("The deploy key is in vault path ops/42.");
  await tab("Request");
  await expect(pane).toContainText(/Model\s*qwen3:32b\s*API\s*ollama/);
  await expect(pane.locator(".row").last()).toContainText("The deploy key");
  await window.review("ollama-request");
  await send("/compact");
  await tab("Request");
  await expect(pane).toContainText(/Model\s*qwen3:4b/);
  await button("Settings").click();
  await window.choose("API", "anthropic-messages");
  // Another API at the same address is still the config's provider, which must not get Anthropic's key.
  await expect(page.getByRole("dialog")).toContainText("The config's provider ollama gets the key in OLLAMA_API_KEY.");
  await window.review("api-settings");
  vendors.close();
});
