import { expect } from "@playwright/test";
import { sessionWith, test } from "./app.ts";

test("the palette, the keys and the menu run the same commands, and only those that can run", async ({ launch }) => {
  const { app, page, region, entries, send } = await launch(sessionWith());
  const option = (name: RegExp) => page.getByRole("dialog").getByRole("option", { name });
  const fromPalette = async (name: RegExp) => {
    await page.keyboard.press("Control+K");
    await option(name).click();
  };
  await send("One.");
  await page.keyboard.press("Control+6");
  await expect(page.getByRole("tab", { selected: true })).toHaveText("Transcript");
  await fromPalette(/^Projection: structured/);
  await expect(page.getByRole("combobox", { name: "Projection" })).toHaveValue("structured");

  await page.keyboard.press("Control+K");
  await expect(option(/^Turn 1: One\./)).toBeVisible();
  await expect(option(/^Continue/)).toHaveCount(0);
  await option(/^Turn on: assemble/).click();
  await page.getByLabel("Message", { exact: true }).fill("Two.");
  await fromPalette(/^Send/);
  await expect(page.getByText("Paused after assemble.")).toBeVisible();
  await fromPalette(/^Continue/);
  await expect(region("Steps")).toContainText("mirror");

  const sessions = page.getByRole("navigation", { name: "Sessions" }).getByRole("listitem");
  await app.evaluate(({ Menu }) =>
    Menu.getApplicationMenu()
      ?.items[0].submenu?.items.find(({ label }) => label === "New Session")
      ?.click(),
  );
  await expect(entries).toHaveCount(0);
  // Unlike Playwright's keys, these go on to the menu unless the page takes them.
  await app.evaluate(({ webContents }) =>
    webContents.getAllWebContents()[0].sendInputEvent({ type: "keyDown", keyCode: "N", modifiers: ["control"] }),
  );
  await expect(sessions).toHaveCount(3);
  await fromPalette(/^One\./);
  await expect(entries.first()).toContainText("One.");
  await expect(sessions).toHaveCount(3);
});
