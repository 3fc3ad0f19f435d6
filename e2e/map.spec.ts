import { expect } from "@playwright/test";
import { write } from "../test/support/histories.ts";
import { rolloutOf, times } from "../test/support/story.ts";
import { test } from "./app.ts";

const exchange = (turn: number) => ({
  say: `Question ${turn}`,
  work: [
    {
      run: `cat log-${turn}`,
      gives: turn === 130 ? "The disk is sdb7. ".repeat(400) : "All is well. ".repeat(40 + ((turn * 37) % 90)),
    },
  ],
  reply: `Answer ${turn}.`,
  usage: [9000 + ((turn - 1) % 100) * 330] as [number],
});

test("the map of a long file zooms, says what a band is, leads to it, and lights up a traced text", async ({
  launch,
  home,
}) => {
  const story = times(400, (turn) => [
    exchange(turn),
    ...(turn % 100 === 0 && turn < 400 ? [{ summary: `Logs up to ${turn} were read. `.repeat(50) }] : []),
  ]);
  const window = await launch({ file: { path: write(home, "rollout.jsonl", rolloutOf(story)) } });
  const { page, pane, button, region, tab } = window;
  const [map, plot] = [region("Context map"), page.getByRole("slider", { name: "Turn on the map" })];
  await expect(map).toContainText("one turn in 8 is drawn");
  await window.review("map-whole");

  const { x, y, width, height } = (await plot.boundingBox())!;
  const over = (share: number, up = 0.5) => [x + width * share, y + height * (1 - up)] as const;
  await page.mouse.move(...over(125.2 / 400));
  await page.mouse.down();
  await page.mouse.move(...over(134.8 / 400), { steps: 2 });
  await page.mouse.up();
  await expect(map).toContainText("Turns 126–135");
  await expect(map).not.toContainText("one turn in");

  await tab("Pins");
  await page.getByLabel("Text to pin").fill("sdb7");
  await button("Trace").click();
  const lit = map.locator(".lit");
  const box = (await lit.boundingBox())!;
  expect(Math.round(((box.x - x) / width) * 9.6 + 125.2)).toBe(129);
  await page.mouse.move(box.x + 20, box.y + box.height / 2);
  await expect(page.getByRole("tooltip")).toContainText(
    /Tool results.*about 1,8\d\d tokens.*The disk is sdb7.*Turn 130/s,
  );
  await window.review("map-zoomed");
  await page.mouse.dblclick(box.x + 20, box.y + box.height / 2);
  await expect(pane.locator(".row.current")).toContainText("The disk is sdb7");

  await page.keyboard.press("ArrowRight");
  await expect(plot).toHaveAttribute("aria-valuenow", "131");
  await page.keyboard.press("0");
  await expect(map.locator(".lane-trace button")).toHaveText(["present", "gone"]);
  await page.mouse.wheel(0, -250);
  await expect(map).toContainText(/Turns \d+–2\d\d/);

  await button("Codex compacted after turn 200").click();
  await pane.getByRole("searchbox", { name: /^Filter/ }).fill("dropped");
  await expect(pane.locator(".rows output")).toHaveText("301 found");
  await window.review("map-audit");
});
