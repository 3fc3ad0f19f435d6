import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { writeFiles } from "../test/support/folders.ts";
import { FOR_EVER } from "../test/support/witness.ts";
import { sessionWith, test } from "./app.ts";

test("two clicks lead from the demo to native against engine compaction", async ({ launch, home, witness }) => {
  // The demo runs offline whatever was saved, and a comparison follows the session on show.
  const setup = { modelSource: "endpoint", baseUrl: witness.baseUrl };
  writeFiles(home, { "settings.json": { version: 1, setup, trustedPlugins: [] } });
  const window = await launch();
  const { page, button } = window;
  await window.demo();
  await button("Compare").click();
  await expect(page.getByLabel("Runs on")).toHaveText("Offline model");
  await page.getByLabel("Sweep").fill("projection=structured");
  await window.review("compare-form");
  await button("Run evaluation").click();

  const figures = page.getByRole("table", { name: "Figures" });
  await expect(figures.getByRole("columnheader")).toHaveText(["Figure", /legacy/, /summarizing/]);
  const cells = (name: RegExp) => figures.getByRole("row", { name }).getByRole("cell");
  await expect(cells(/^Model/)).toHaveText(["Offline model", "Offline model"]);
  expect(witness.requests).toEqual([]);
  await expect(cells(/^Compactions by Codex/)).toHaveText([/^[1-9]$/, "0"]);
  await expect(cells(/^Compactions by the engine/)).toHaveText(["0", /^[1-9]$/]);
  await expect(page.getByText("not a real model's summaries")).toBeVisible();
  await expect(page.getByRole("row", { name: /^never change the public signature/ })).toContainText(
    /Codex's thread.*Engine's summary/,
  );
  await window.review("compare");
  await page.getByText(/^Turn 10/).click();
  await expect(page.locator("details[open] .diff")).toContainText("+<summary>");

  for (const format of ["html", "json"]) {
    await window.answerFileDialog(join(home, `report.${format}`));
    await button(`Export ${format.toUpperCase()}`).click();
    await expect(() => expect(readFileSync(join(home, `report.${format}`), "utf8")).toContain("summarizing")).toPass();
  }
  await figures.getByRole("button", { name: "summarizing" }).click();
  await expect(page.getByText("Began: the assembly no longer extends what the thread holds").first()).toBeVisible();
});

test("a session's prompts are compared with progress, and the run can be cancelled", async ({ launch, witness }) => {
  const window = await launch(sessionWith({ modelSource: "endpoint", baseUrl: witness.baseUrl }));
  const { page, button } = window;
  await window.send("One.");
  await window.send("Two.");

  witness.plan({}, { hold: FOR_EVER });
  await button("Compare").click();
  await expect(page.getByLabel("Runs on").locator(":checked")).toHaveText(
    `gpt-5.5 at ${new URL(witness.baseUrl).host}`,
  );
  await window.choose("Sessions to play", "scenario:session");
  await button("Run evaluation").click();
  await expect(page.getByText("1 of 4 turns played")).toBeVisible();
  await expect.poll(() => witness.requests.length).toBe(4);
  await button("Cancel").click();
  await expect(page.getByText("Cancelled.")).toBeVisible();
  expect(witness.requests.map(({ texts }) => texts("user").at(-1))).toEqual(["One.", "Two.", "One.", "Two."]);
  await window.app.close();

  const again = await launch();
  await expect(again.page.getByRole("list", { name: "Comparison: One." })).toContainText("legacy");
  await again.button("Compare").click();
  await expect(again.page.getByText("Cancelled.")).toBeVisible();

  const kept = again.page.getByRole("combobox", { name: "Result" }).getByRole("option");
  witness.plan({ hold: FOR_EVER });
  await again.choose("Sessions to play", "scenario:session");
  await again.button("Run evaluation").click();
  await expect.poll(() => witness.requests.length).toBe(5);
  await again.button("Cancel").click();
  await expect(again.page.getByText("Cancelled.")).toBeVisible();
  await expect(kept).toHaveCount(1);

  await again.button("Run evaluation").click();
  await expect(kept).toHaveCount(2);
  await expect(again.page.getByText("Cancelled.")).toBeHidden();
  await again.button("Delete this result").click();
  await again.review("delete-result");
  await again.button("Delete").click();
  await expect(kept).toHaveCount(1);
  await expect(again.page.getByText("Cancelled.")).toBeVisible();
});
