import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { beatingGateway } from "../test/support/evaluated-gateway.ts";
import { filler, turn, writeSession } from "../test/support/played-sessions.ts";
import { writePlugin } from "../test/support/plugins.ts";
import { sessionOn, test } from "./app.ts";

test("an evaluation asks before it spends, names a broken plugin, opens a miss and outlasts a restart", async ({
  launch,
  home,
  witness,
}) => {
  const first = await launch(sessionOn(witness));
  const { page, button } = first;
  await button("Evaluate").click();
  await first.answerFileDialog(
    writeSession(home, [
      turn("This is SHOP-12.", ["ls src", "src/old.ts"]),
      ...[1, 2].map((at) => turn(`Part ${at}.`, [`make part${at}`, filler(1500)])),
      turn("Finish.", ["cat src/old.ts"], ["close SHOP-12"]),
    ]),
  );
  await button("Choose files…").click();
  await expect(page.getByLabel("Sessions to play")).toHaveValue("chosen");
  await first.answerFileDialog(writePlugin(home, `throw new Error("No database")`));
  await button("Add a plugin…").click();
  await expect(button("fixture")).toHaveAttribute("aria-pressed", "true");
  await button("fixture").click();
  await expect(button("fixture")).toHaveAttribute("aria-pressed", "false");
  await button("fixture").click();
  await button("sliding-window").click();
  await page.getByLabel("Budget").fill("2000");
  await page.getByLabel("Sweep").fill("projection=structured");
  await first.choose("Summaries by", "model");
  await button("Run evaluation").dblclick();
  await page.getByRole("dialog").getByRole("button", { name: "Run it", exact: true }).click();

  await expect(page.getByRole("alert")).toContainText(/for about \d+ calls, .* Nothing is spent yet/);
  await first.review("evaluate-form");
  expect(witness.requests).toEqual([]);
  await button("Spend it").click();
  const rows = page.getByRole("table", { name: "Set-ups" }).getByRole("row");
  await expect(rows).toHaveText([/Recall/, /legacy.*50%/, /summarizing.*0%/, /fixture.*No database/, /whole history/]);
  await first.answerFileDialog(join(home, "report.html"));
  await button("Export HTML").click();
  await expect(() => expect(readFileSync(join(home, "report.html"), "utf8")).toContain("SHOP-12")).toPass();
  await first.app.close();

  const paid = witness.requests.length;
  const second = await launch();
  const misses = second.page.getByRole("table", { name: "Misses of legacy" });
  const showMisses = async () => {
    await second.button("Evaluate").click();
    await second.page.getByText("legacy: 1 of 2 names").click();
  };
  await showMisses();
  await second.review("evaluate");
  await misses.getByRole("button", { name: "native-compaction in turn 2" }).click();
  await expect(second.page.getByRole("tab", { selected: true })).toHaveText(/Compaction/);
  await expect(second.pane).toContainText("src/old.ts");
  expect(witness.requests).toHaveLength(paid);
  await showMisses();
  await misses.getByRole("button", { name: "Turn 4" }).click();
  await expect(second.pane).toContainText("cat src/old.ts");

  await showMisses();
  await second.button("Delete this result").click();
  await second.button("Cancel").click();
  await expect(misses).toBeVisible();
  await second.button("Delete this result").click();
  await second.button("Delete").click();
  await expect(misses).toBeHidden();
});

test("a gateway's evaluation checks itself, and Apply changes its config after asking", async ({ launch, home }) => {
  const { dir, configFile } = beatingGateway(home);
  const window = await launch();
  const { page, button } = window;
  await button("Evaluate").click();
  await window.answerFileDialog(dir);
  await button("Choose a folder…").click();
  await expect(page.getByLabel("Budget")).toHaveValue("");
  await button("Run evaluation").click();
  await expect(page.getByText(/^Change to legacy, isolated heartbeats/)).toBeVisible({ timeout: 60_000 });
  await expect(page.getByText(/They really cost \$/)).toBeVisible();
  await expect(page.getByRole("row", { name: /recommended/ })).toContainText("isolated heartbeats");
  await window.review("evaluate-gateway");

  const dialog = page.getByRole("dialog");
  await button("Apply…").click();
  await expect(dialog).toContainText("isolatedSession");
  await window.review("evaluate-apply");
  await dialog.getByRole("button", { name: "Cancel" }).click();
  expect(readFileSync(configFile, "utf8")).not.toContain("isolatedSession");
  await button("Apply…").click();
  await dialog.getByRole("button", { name: "Apply" }).click();
  await expect(page.getByText("The config is changed.")).toBeVisible();
  expect(readFileSync(configFile, "utf8")).toMatch(/\/\/ Ours[^]*isolatedSession"?: true/);
});
