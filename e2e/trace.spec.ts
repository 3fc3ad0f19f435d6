import { expect } from "@playwright/test";
import { startCollector } from "../test/support/collector.ts";
import { INCIDENT, write } from "../test/support/histories.ts";
import { chat, named } from "../test/support/state-folder.ts";
import { test } from "./app.ts";

test("trace a selected word to the compaction that lost it, and a text of a live session as it runs", async ({
  launch,
  home,
}) => {
  const window = await launch({ file: { path: write(home, "incident.jsonl", INCIDENT) } });
  const { page, pane, button, region, entries, tab } = window;
  const word = await entries
    .first()
    .getByText("ops/42")
    .evaluate(({ firstChild: node }) => {
      const [range, start] = [new Range(), node.textContent.indexOf("ops/42")];
      range.setStart(node, start);
      range.setEnd(node, start + "ops/42".length);
      return range.getBoundingClientRect().toJSON();
    });
  await page.mouse.move(word.left, word.top + word.height / 2);
  await page.mouse.down();
  await page.mouse.move(word.right, word.top + word.height / 2, { steps: 3 });
  await page.mouse.up();
  await window.review("trace-offer");
  await button("Trace this").dblclick();
  const stretches = region("Trace").getByRole("listitem");
  await expect(stretches).toHaveText([
    /Turns 1 to 2present/,
    /Turn 3goneLost in the compaction after turn 2.*A deploy is planned/,
  ]);
  await window.review("trace");
  await button("Lost in the compaction after turn 2").click();
  await expect(pane.locator("details[data-mark=dropped]").first()).toContainText("ops/42");

  using collector = await startCollector();
  await button("Export as OpenTelemetry traces…").click();
  await page.getByLabel("OTLP/HTTP address").fill(collector.url);
  await window.review("telemetry");
  await button("Send").dblclick();
  await expect(page.getByRole("dialog")).toContainText("Exported 4 traces");
  expect(collector.requests).toHaveLength(1);
  expect(collector.received()).not.toContain("ops/42");
  await button("Close").click();

  using silent = await startCollector(() => {});
  await button("Export as OpenTelemetry traces…").click();
  await page.getByLabel("OTLP/HTTP address").fill(silent.url);
  await button("Send").click();
  await expect.poll(() => silent.requests.length).toBe(1);
  await button("Cancel").click();
  await expect(page.getByRole("dialog")).toBeHidden({ timeout: 5000 });

  await button("New session").click();
  await expect(entries).toHaveCount(0);
  await window.send("Remember vault ops/42.");
  await tab("Pins");
  await expect(stretches).toHaveText([/Turn 1present/]);
  await window.send("/new");
  await tab("Pins");
  await expect(stretches.last()).toHaveText(/The next turngoneLost in \/new after turn 1/);

  await page.getByLabel("Text to pin").fill("<b>never said</b>");
  await button("Trace").click();
  await expect(region("Trace")).toContainText("<b>never said</b>It is nowhere in this session");
});

test("a trace leads into the session that a reset ended", async ({ launch, home }) => {
  const lines = named("morning", chat("Where is the vault?"));
  const resetAt = lines[1].timestamp.replaceAll(":", "-");
  write(home, `night.jsonl.reset.${resetAt}`, named("night", chat("The vault is ops/42.")));
  const window = await launch({ file: { path: write(home, "morning.jsonl", lines) } });
  await window.tab("Pins");
  await window.page.getByLabel("Text to pin").fill("ops/42");
  await window.button("Trace").click();
  await expect(window.region("Trace").getByRole("listitem")).toHaveText([/goneLost in the reset/, /present/]);
  await window.review("trace-earlier");
  await window.button("First said in a user message").click();
  await expect(window.entries).toContainText(["The vault is ops/42."]);
});
