import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { escalated } from "../test/support/calls.ts";
import { writeFiles } from "../test/support/folders.ts";
import { engineWith, writePlugin } from "../test/support/plugins.ts";
import { sessionOn, test } from "./app.ts";

const manifestWith = (key: string) => ({
  id: "fixture",
  configSchema: {
    additionalProperties: false,
    properties: { [key]: { type: "integer" }, auth: { type: "object", properties: { phrase: { type: "string" } } } },
  },
  uiHints: { "auth.phrase": { sensitive: true } },
});

test("a plugin's form comes from its manifest, and a broken plugin holds up nothing", async ({ launch, home }) => {
  const engine = writePlugin(home, engineWith(), { manifest: manifestWith("keep") });
  const setup = {
    engine,
    runtime: "openclaw",
    plugins: { fixture: { config: { keep: 2, auth: { phrase: "sesame" } } } },
  };
  writeFiles(home, {
    "settings.json": { version: 1, setup, trustedPlugins: [join(engine, "index.mjs")], lastSessionId: "gone" },
    "fixture/openclaw.plugin.json": manifestWith("turns"),
  });
  const window = await launch({ setup: { tokenBudget: 8000 } });
  const { page, button } = window;
  const problem = page.getByLabel("Problem of fixture");
  await expect(problem).toContainText(/legacy stands in.*has no setting "keep"/);
  await window.review("broken-plugin");
  await window.send("Who runs this?");
  await expect(window.entries.last()).toContainText(/^Turn 1legacy/);

  await button("Its settings…").click();
  await expect(page.getByLabel("auth.phrase")).toHaveAttribute("type", "password");
  await window.review("plugin-settings");
  await button("Remove keep").click();
  await page.getByRole("textbox", { name: "turns" }).fill("many");
  await page.getByLabel("Token budget").fill("5");
  await button("Save").click();
  await expect(page.getByRole("alert")).toContainText("Token budget: must be at least 100");
  await page.getByLabel("Token budget").fill("8000");
  await button("Save").click();
  await expect(page.getByRole("alert")).toContainText("config.turns must be integer");
  await page.getByRole("textbox", { name: "turns" }).fill("3");
  await button("Save").click();
  await expect(window.entries.last()).toContainText("turns of fixture: not set → 3");
  await expect(problem).toHaveCount(0);
  await window.send("One.");
  await window.app.close();

  // No message is sent from here on.
  const again = await launch();
  await expect(again.entries.last()).toContainText("One.");
  const broken = again.page.getByLabel("Problem of fixture");
  const reloaded = again.page.getByText("The plugin was reloaded.");
  await expect(async () => {
    writeFiles(engine, { "openclaw.plugin.json": "{ id: " });
    await expect(broken).toContainText("is not JSON5", { timeout: 3000 });
  }).toPass();
  writeFiles(engine, { "openclaw.plugin.json": manifestWith("turns") });
  await expect(reloaded).toBeVisible();
  await expect(broken).toHaveCount(0);

  renameSync(engine, `${engine}-moved`);
  await again.button("New session").click();
  await expect(again.entries).toHaveCount(1);
  await expect(broken).toContainText("no such plugin");
  await again.button("Go on without it").click();
  await expect(broken).toHaveCount(0);
  await expect(again.page.getByRole("combobox", { name: "Engine" })).toContainText("fixture");
});

test("what waits is in sight and can be taken back, and a double click acts once", async ({ launch, witness }) => {
  const window = await launch(sessionOn(witness));
  const { page, button, entries } = window;
  const list = page.getByRole("navigation", { name: "Sessions" });
  const message = page.getByLabel("Message", { exact: true });
  await button(/Breakpoints/).click();
  await page.getByLabel("assemble", { exact: true }).check();
  await page.keyboard.press("Escape");
  witness.plan(escalated("touch one"), escalated("touch two"), { text: "Done." });
  await window.type("Make two files.");
  await expect(list.getByText("paused")).toBeVisible();

  for (const [label, value] of [
    ["Token budget", "4000"],
    ["Limit on a silent model", "99"],
  ]) {
    await button("Settings").click();
    await page.getByLabel(label).fill(value);
    await button("Save").click();
  }
  await message.fill("A draft.");
  await window.review("waiting");
  await button("Take back Change settings: Token budget → 4000").click();
  await button("Preview").click();
  await expect(page.getByRole("dialog")).toContainText("continue or abort the paused turn");
  await page.keyboard.press("F8");
  await button("Close").click();
  await expect(list.getByText("paused")).toBeVisible();

  await button("Continue").click();
  await button("Compare").dblclick();
  await expect(page.getByRole("alert")).toContainText("An approval is waiting");
  await button("New session").click();
  await expect(entries).toHaveCount(0);
  await expect(list.getByTitle("Make two files.")).toContainText("needs approval");
  await window.review("unattended");
  await button("Go to it").click();
  await expect(message).toHaveValue("A draft.");
  await button("Allow once").dblclick({ delay: 150 });
  await expect(window.region("Approval")).toContainText("touch two");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await button("Deny").click();
  await window.idle(2);
  await expect(entries.last()).toContainText(/Limit on a silent model: 300 → 99$/);

  await button("/compact").dblclick();
  await window.idle(3);
  await button("New session").click();
  await expect(list.getByText("New session", { exact: true })).toHaveCount(2);
  await expect(list.getByText("Make two files.")).toBeVisible();
});
