import { expect } from "@playwright/test";
import { engineWith, writePlugin } from "../test/support/plugins.ts";
import { sessionWith, test } from "./app.ts";

const COUNTING = `let summarized = false;
  api.registerContextEngine("fixture", () => {
    let turns = 0;
    return {
      info: { id: "fixture", name: "Fixture", ownsCompaction: true, transcriptSemantics: {
        currentTurnFence: "before-current-turn-entry-v1", turnAdvancementIdempotency: "atomic-idempotent-v1" } },
      assemble: async ({ messages }) => ({
        messages: summarized ? [{ role: "user", content: "<summary>They talked.</summary>" }] : messages,
        estimatedTokens: 0,
        systemPromptAddition: "This instance has had " + turns + " turns.",
      }),
      commitTurn: async () => (turns += 1, { status: "committed" }),
      compact: async () => (summarized = true, { ok: true, compacted: true }),
    };
  });`;

test("the toolbar names the host, which follows the engine until one is chosen", async ({ home, launch }) => {
  const window = await launch(sessionWith());
  const { page, send, pane, tab, choose, entries } = window;
  const host = page.getByRole("combobox", { name: "Host", exact: true }).locator("option:checked");
  async function switchTo(plugin: string) {
    await window.type(`/engine ${plugin}`);
    await page.getByRole("button", { name: "Run it", exact: true }).click();
    await expect(entries.last()).toContainText("The engine is now fixture.");
  }

  await expect(host).toHaveText("auto: openclaw");
  await switchTo(writePlugin(home, engineWith(), { name: "older" }));
  await expect(host).toHaveText("auto: spec");
  await switchTo(writePlugin(home, COUNTING));
  await expect(host).toHaveText("auto: openclaw");

  await send("The deploy key is in vault path ops/42.");
  await send("The ticket is OPS-7731.");
  await tab("Instructions");
  await expect(pane).toContainText("This instance has had 0 turns.");

  await window.button("/compact").click();
  await expect(pane).toContainText("The next turn will show what it kept.");
  await window.review("host-awaiting-audit");
  await window.idle(await entries.count());
  await send("Go on.");
  await expect(pane).toContainText(/The engine compacted: \d+ → \d+ tokens/);

  await choose("Host", "spec");
  await expect(host).toHaveText("spec");
  await expect(entries.last()).toContainText("Host: auto → spec");
  await send("One more.");
  await send("And another.");
  await tab("Instructions");
  await expect(pane).toContainText("This instance has had 1 turns.");
});
