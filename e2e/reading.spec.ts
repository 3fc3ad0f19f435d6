import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { assistant, session, user, write } from "../test/support/histories.ts";
import { test } from "./app.ts";

const REPLY = `## Steps\n\n1. Run \`make\`.\n2. See [the log](http://127.0.0.1:1/log) <b>now</b> ![plot](http://127.0.0.1:1/a.png)\n\n| Host | Lag |\n| - | - |\n| db-7 | 30 s |`;

test("a reply opens as inert Markdown, JSON folds and copies, and a search reaches a file that is not open", async ({
  launch,
  home,
}) => {
  const long = `${"A line about nothing.\n".repeat(900)}We met at the ${"café".normalize("NFD")}.\n${"Another line.\n".repeat(300)}`;
  const window = await launch({ file: { path: write(home, "old.jsonl", session([user("Where?"), assistant(long)])) } });
  const { app, page, pane, button, entries, tab } = window;
  await expect(entries).toHaveCount(1);
  await window.answerFileDialog(write(home, "new.jsonl", session([user("How?"), assistant(REPLY)])));
  await button("Open a file").click();
  await expect(entries).toContainText(["How?"]);

  await button("Read in full").click();
  await expect(entries.getByRole("cell")).toHaveText(["db-7", "30 s"]);
  await expect(entries.getByRole("listitem").last()).toHaveText("See the log <b>now</b> [image: plot]");
  await expect(entries.locator("a, img, b")).toHaveCount(0);

  await tab("Transcript");
  await pane.locator(".row > summary").last().click();
  await button("JSON").click();
  await expect(pane.getByRole("tree")).toContainText("## Steps");
  await window.review("reading");
  await button("Fold").first().press("ArrowLeft");
  await expect(pane.getByRole("tree")).toHaveText("{}");
  await button("Copy the JSON").click();
  await expect.poll(() => app.evaluate(({ clipboard }) => clipboard.readText())).toContain(JSON.stringify(REPLY));

  await button("Search all sessions").click();
  await page.keyboard.insertText("CAFÉ");
  await page.getByRole("dialog").getByRole("option").click();
  await expect(entries).toContainText(["Where?"]);
  const highlighted = () =>
    page.evaluate(() => {
      const [range] = CSS.highlights.get("current")! as Set<Range>;
      const { x, y } = range?.getBoundingClientRect() ?? new DOMRect();
      return (
        document.elementFromPoint(x + 1, y + 1)?.contains(range?.startContainer ?? null) && String(range).normalize()
      );
    });
  await expect.poll(highlighted).toBe("café");
  await window.review("search-result");

  for (const [task, role, name] of [
    ["Evaluate engines", "region", "Evaluate"],
    ["Debug a plugin", "dialog", /plugin/],
  ] as const) {
    await button("Start page").click();
    await button(task).press("Enter");
    await expect(page.getByRole(role, { name, exact: true })).toBeVisible();
  }
});

test("two files of one name are told apart, and closing the last leads to the start page", async ({ launch, home }) => {
  const { page, button, region, entries, answerFileDialog } = await launch();
  const files = page.getByRole("navigation", { name: "Files" }).getByRole("listitem");
  for (const agent of ["main", "ops"]) {
    mkdirSync(join(home, agent));
    await answerFileDialog(write(join(home, agent), "day.jsonl", session([user(`To ${agent}.`), assistant("Yes.")])));
    await button("Open a file").click();
    await expect(entries).toContainText([`To ${agent}.`]);
  }
  await expect(files).toContainText(["ops/day.jsonl", "main/day.jsonl"]);

  await files.first().getByRole("button", { name: "Take day.jsonl off the list" }).click();
  await expect(region("Start page")).toBeVisible();
  await expect(files).toHaveText(["day.jsonl"]);
});
