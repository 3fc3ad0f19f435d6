import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { sessionWith, test } from "./app.ts";

test("the tutorial: from an empty folder to a breakpoint and a replay", async ({ launch, home }) => {
  const window = await launch(sessionWith());
  const { page, button, region, pane } = window;
  const dir = join(home, "last-turns");

  await page.keyboard.press("Control+K");
  await page.keyboard.type("New engine");
  await page.keyboard.press("Enter");
  await page.getByLabel("Folder for the new engine").fill(home);
  await button("Create").click();
  await expect(page.getByRole("dialog")).toContainText("Name a new or an empty folder.");
  await window.review("new-engine");
  await page.getByLabel("Folder for the new engine").fill(dir);
  await button("Create").dblclick();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page.getByRole("combobox", { name: "Engine", exact: true })).toHaveValue(dir);

  await window.send("The first message.");
  await window.send("The second message.");
  await button(/Breakpoints/).click();
  await page.getByLabel("assemble", { exact: true }).check();
  await page.keyboard.press("Escape");
  await window.type("The third message.");
  await expect(region("Logs")).toContainText("Kept 4 of 4 messages");
  await page.keyboard.press("F8");
  await window.idle(4);

  const entry = join(dir, "index.ts");
  writeFileSync(entry, readFileSync(entry, "utf8").replace("messages.slice(start);", "messages.slice(-2);"));
  await button("Replay turn 3 with the new code").click();
  await expect(pane.locator("summary")).toHaveText([/Turn 1: identical/, /Turn 2: identical/, /Turn 3: .*removed/]);
  await expect(page.getByText("interrupted")).toHaveCount(0);
});
