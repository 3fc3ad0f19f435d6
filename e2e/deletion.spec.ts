import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { writeFiles } from "../test/support/folders.ts";
import { RELEASES } from "../test/support/releases.ts";
import { test } from "./app.ts";

test("sessions that cannot be opened say why in the list, and are deleted from it", async ({ home, launch }) => {
  const { sessions, settings } = RELEASES.find(({ name }) => name === "58aebe9")!.restore(home);
  const all = Object.values<any>(sessions);
  const last = all.find(({ id }) => id === settings.lastSessionId);
  const [corrupt, whole, emptied] = all.filter((session) => session !== last);
  writeFiles(join(home, "sessions"), {
    [`${last.id}/inbox/1.json`]: { version: 99 },
    [`${corrupt.id}/inbox/1.json`]: { version: 1, text: 7 },
    [`${emptied.id}/session.json`]: "",
  });
  const { page, button, region, review } = await launch();
  const list = page.getByRole("navigation", { name: "Sessions" });
  const row = (title: string) => list.getByRole("listitem").filter({ has: page.getByTitle(title, { exact: true }) });
  async function remove(title: string) {
    await row(title).getByRole("button", { name: "Delete the session" }).dblclick();
    await expect(page.getByRole("dialog")).toContainText(title);
    await button("Delete").dblclick();
    await expect(page.getByRole("dialog")).toHaveCount(0);
  }

  await expect(region("Start page")).toBeVisible();
  await list.getByTitle(last.title).click();
  await expect(row(last.title).getByRole("alert")).toContainText("written by a newer Turnscope");
  await remove(last.title);
  await expect(region("Conversation")).toContainText(whole.title);
  await expect(page.getByRole("alert")).toHaveCount(0);

  await list.getByTitle("Unreadable session").dblclick({ delay: 100 });
  await expect(row("Unreadable session").getByRole("alert")).toContainText("session.json is not JSON");
  await expect(list.getByTitle(whole.title)).toHaveAttribute("aria-current", "true");
  await review("unopened-session");
  await remove("Unreadable session");
  await expect(row("Unreadable session")).toHaveCount(0);

  // The one session left cannot take its place, so the start page does.
  await remove(whole.title);
  await expect(region("Start page")).toBeVisible();
  await list.getByTitle(corrupt.title).dblclick();
  await expect(row(corrupt.title).getByRole("alert")).toContainText("1.json");
  await remove(corrupt.title);
  await expect(list.getByRole("listitem")).toHaveCount(0);
  expect(readdirSync(join(home, "sessions")).filter((id) => all.some((session) => session.id === id))).toEqual([]);
});
