import { existsSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { ROOT } from "../test/support/folders.ts";

const COLOUR_RULES = ["color-contrast", "link-in-text-block"];
const SMALL_WINDOW = { width: 1024, height: 680 };

/** Runs in the page. */
function tooWide() {
  const frames = ".app, .toolbar, .sidebar, main, main > *, .timeline, .pane, .dialog-body";
  return [...document.querySelectorAll(frames)]
    .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
    .map(({ outerHTML }) => outerHTML.slice(0, 120));
}

/** Runs in the page. */
function hideScratchFolders() {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode())
    text.nodeValue = text.nodeValue!.replace(/\/\S*\/turnscope-\w{6}/g, "~");
}

const drawn = (page: Page) =>
  page.evaluate(async () => {
    // A panel hears of a new size in one frame, and what is in it in the next.
    for (let frame = 0; frame < 3; frame += 1) await new Promise(requestAnimationFrame);
  });

/**
 * Checks accessibility in both themes and the layout at both sizes. Outside CI it leaves a screenshot of all four.
 * With `PICTURES=1` it also takes the manual's picture of this name again.
 */
export async function review(page: Page, name: string) {
  const shoot = async (suffix: string) =>
    process.env.CI || page.screenshot({ path: join(ROOT, "test-results", "screenshots", `${name}-${suffix}.png`) });
  const full = await page.evaluate(() => ({ width: innerWidth, height: innerHeight }));

  const picture = join(ROOT, "docs", "pictures", `${name}.png`);

  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    if (process.env.PICTURES && colorScheme === "light" && existsSync(picture)) {
      await page.evaluate(hideScratchFolders);
      await page.screenshot({ path: picture });
    }
    await shoot(colorScheme);
    // Left to itself, it sends and compiles its 1.3 MB twice for every analysis.
    const axeSource = (await page.evaluate(() => "axe" in window)) ? "// Loaded already." : undefined;
    const axe = new AxeBuilder({ page, axeSource }).setLegacyMode(true).options({ resultTypes: ["violations"] });
    // A theme changes only the colours, so the other rules run once.
    const rules = colorScheme === "dark" ? axe.withRules(COLOUR_RULES) : axe.withTags(["wcag2a", "wcag2aa"]);
    const { violations } = await rules.analyze();
    expect.soft(violations.map(({ id, nodes }) => `${name} ${colorScheme} ${id}: ${nodes[0].html}`)).toEqual([]);
  }
  await expect.poll(() => page.evaluate(tooWide), name).toEqual([]);

  await page.setViewportSize(SMALL_WINDOW);
  await drawn(page);
  await expect.poll(() => page.evaluate(tooWide), `${name}, small`).toEqual([]);
  await shoot("small-dark");
  await page.emulateMedia({ colorScheme: "light" });
  await shoot("small-light");
  await page.setViewportSize(full);
  await drawn(page);
}
