import { expect, type Locator, type Page } from "@playwright/test";
import { test } from "./app.ts";

const MAX_PRESSES = 25;

/** Presses a key until `target` has the focus, which must not take long. */
async function reach({ keyboard }: Page, target: Locator, key = "Tab") {
  const hasFocus = () => target.evaluate((element) => element === document.activeElement);
  for (let presses = 0; presses < MAX_PRESSES && !(await hasFocus()); presses += 1) await keyboard.press(key);
  await expect(target).toBeFocused({ timeout: 1 });
  await expect(target).toBeInViewport();
}

test("the demo is read, debugged and deleted with the keyboard alone", async ({ launch }) => {
  const { page, button, region, entries, pane, idle, review } = await launch();
  const { keyboard } = page;
  const message = page.getByLabel("Message", { exact: true });
  const tab = page.getByRole("tab", { selected: true });
  const enter = async (target: Locator, key?: string) => {
    await reach(page, target, key);
    await keyboard.press("Enter");
  };

  await enter(button("See the demo"), "F6");
  await idle(9);
  await reach(page, tab, "F6");
  await enter(button("Codex, after turn 3"));
  await expect(tab).toHaveText("Compaction");
  await enter(pane.locator(".row > summary").nth(1));
  await expect(pane.locator(".row-detail")).toContainText("db-replica-7");

  await reach(page, entries.nth(3).getByRole("button").first(), "Shift+F6");
  await keyboard.press("ArrowDown");
  await expect(entries.nth(4).getByRole("button").first()).toHaveAttribute("aria-current", "true");
  await enter(region("Steps").getByRole("button", { name: /assemble/ }));
  await expect(tab).toHaveText("Step");

  await reach(page, button("Start page"), "F6");
  await enter(button(/Breakpoints/));
  await reach(page, page.getByRole("checkbox", { name: "assemble", exact: true }));
  await keyboard.press("Space");
  await review("breakpoints");
  await keyboard.press("Escape");
  await enter(button("Settings"));
  await expect(page.getByRole("dialog")).toBeVisible();
  await keyboard.press("Escape");
  await expect(button("Settings")).toBeFocused();

  await reach(page, message, "Shift+F6");
  await keyboard.type("And the ticket?\n");
  await expect(entries.last()).toContainText("paused");
  await expect(region("Context map").locator("[data-text=running]")).toBeVisible();
  await keyboard.press("F8");
  await idle(10);

  await reach(page, button("My OpenClaw"), "F6");
  await keyboard.press("Enter");
  await reach(page, button("Choose folders…"));
  await expect(region("My OpenClaw")).toContainText("Neither");

  await reach(page, page.getByRole("button", { name: /^Demo/ }), "F6");
  await keyboard.press("Enter");
  await enter(button("Delete the session"));
  await enter(button("Delete"));
  await expect(region("Start page")).toBeVisible();
});
