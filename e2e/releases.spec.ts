import { expect } from "@playwright/test";
import { RELEASES } from "../test/support/releases.ts";
import { test } from "./app.ts";

for (const { name, restore } of RELEASES) {
  test(`the window opens as ${name} left it, and shows each session`, async ({ home, launch }) => {
    const expected = restore(home);
    const sessions = Object.values<any>(expected.sessions);
    const { app, page, region, button } = await launch();
    const list = page.getByRole("navigation", { name: "Sessions" });

    const bounds = await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());
    expect(bounds).toMatchObject(expected.window);
    const last = sessions.find(({ id }) => id === expected.settings.lastSessionId);
    await expect(list.getByTitle(last.title, { exact: true })).toHaveAttribute("aria-current", "true");

    for (const { title, host = "spec", turns, unfinished = [] } of sessions) {
      const listed = list.getByTitle(title, { exact: true });
      await listed.click();
      for (const text of [...turns.flatMap((turn) => turn.slice(0, 2)), ...unfinished])
        await expect(region("Conversation")).toContainText(text);
      await expect(listed).toHaveAttribute("aria-current", "true");
      await expect(page.getByRole("combobox", { name: "Host", exact: true })).toHaveValue(host);
    }

    await button("Evaluate").click();
    if (expected.evaluation) {
      await page.getByRole("combobox", { name: "Result" }).selectOption(expected.evaluation.id);
      for (const { label } of expected.evaluation.runs)
        await expect(page.getByRole("table", { name: "Set-ups" })).toContainText(label);
    }
    if (expected.comparison) {
      const results = page.getByRole("combobox", { name: "Result" });
      await results.selectOption({ index: 0 });
      await expect(results.getByRole("option")).toHaveCount(2);
      for (const { label } of expected.comparison.runs)
        await expect(page.getByRole("table", { name: "Figures" })).toContainText(label);
    }
  });
}
