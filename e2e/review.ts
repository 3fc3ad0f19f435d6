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

const drawn = (page: Page) =>
  page.evaluate(async () => {
    // A panel hears of a new size in one frame, and what is in it in the next.
    for (let frame = 0; frame < 3; frame += 1) await new Promise(requestAnimationFrame);
  });

/** Checks accessibility in both themes and the layout at both sizes. Outside CI it leaves a screenshot of all four. */
export async function review(page: Page, name: string) {
  const shoot = async (suffix: string) =>
    process.env.CI || page.screenshot({ path: join(ROOT, "test-results", "screenshots", `${name}-${suffix}.png`) });
  const full = await page.evaluate(() => ({ width: innerWidth, height: innerHeight }));

  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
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
