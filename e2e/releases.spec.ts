import { expect } from "@playwright/test";
import { RELEASES } from "../test/support/releases.ts";
import { test } from "./app.ts";

for (const { name, restore } of RELEASES) {
  test(`the window opens as ${name} left it, and shows each session`, async ({ home, launch }) => {
    const expected = restore(home);
    const sessions = Object.values<any>(expected.sessions);
    const { app, page, region } = await launch();
    const list = page.getByRole("navigation", { name: "Sessions" });

    const bounds = await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());
    expect(bounds).toMatchObject(expected.window);
    const last = sessions.find(({ id }) => id === expected.settings.lastSessionId);
    await expect(list.getByTitle(last.title)).toHaveAttribute("aria-current", "true");

    for (const { title, turns, unfinished = [] } of sessions) {
      await list.getByTitle(title).click();
      for (const text of [...turns.flat(), ...unfinished]) await expect(region("Conversation")).toContainText(text);
      await expect(list.getByTitle(title)).toHaveAttribute("aria-current", "true");
      await expect(page.getByRole("combobox", { name: "Host", exact: true })).toHaveValue("spec");
    }
  });
}
