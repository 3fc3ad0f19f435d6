import { join } from "node:path";
import { expect, type Locator } from "@playwright/test";
import { write } from "../test/support/histories.ts";
import { chat, named, put } from "../test/support/state-folder.ts";
import { sessionOf, times } from "../test/support/story.ts";
import { sessionWith, test } from "./app.ts";

const scrollTo = (list: Locator, share: number) =>
  list.locator(".virtual-rows").evaluate((box, part) => box.scrollTo(0, box.scrollHeight * part), share);

test("a long transcript and many compactions scroll, and a crowded map hides no compaction", async ({
  launch,
  home,
}) => {
  const story = times(30, (part) => [
    times(40, (n) => ({ say: `Message ${part}.${n} ends.` })),
    { summary: "Nothing." },
  ]);
  const path = write(home, "long.jsonl", sessionOf([story, { say: "The last." }]));
  const { page, pane, region, tab, review } = await launch({ file: { path } });
  const cards = region("Compactions");
  await expect(cards).toContainText("after turn 40");
  await cards.scrollIntoViewIfNeeded();
  await review("many-compactions");
  await expect(() =>
    scrollTo(cards, 1).then(() => expect(cards).toContainText("after turn 1200", { timeout: 1000 })),
  ).toPass();
  await expect(page.locator(".lane-marks .lucide-diamond")).toHaveCount(30);

  const flat = write(home, "flat.jsonl", sessionOf(times(3000, (n) => ({ say: `Message ${n} ends.` }))));
  await page.evaluate((file) => (window as any).turnscope.call("openFile", { path: file }), flat);
  await expect(page.getByRole("banner")).toContainText("flat.jsonl");
  await tab("Transcript");
  await expect(pane.getByText("Message 3000 ends.")).toBeInViewport();
  expect(await pane.locator(".row").count()).toBeLessThan(80);
  await review("long-transcript");
  await scrollTo(pane, 0);
  await expect(pane.getByText("Message 1 ends.")).toBeInViewport();
  await pane.getByRole("searchbox").fill("00 ends");
  await expect(pane.locator(".row")).toHaveCount(30);
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.press("Shift+Enter");
  await pane.getByRole("searchbox").fill("");
  await expect(pane.locator(".row.current summary").first()).toContainText("Message 2900 ends.");
  await expect(pane.locator(".row.current")).toBeInViewport();
});

test("the window opens on a gateway's sessions, which scroll", async ({ launch, home }) => {
  const dir = (process.env.OPENCLAW_STATE_DIR = join(home, "openclaw"));
  for (let n = 100; n < 400; n += 1) put(dir, `agents/main/sessions/${n}.jsonl`, named(`s${n}`, chat(`Chat ${n}.`)));
  put(dir, "agents/ops/sessions/100.jsonl", named("other", chat("Chat of ops.")));
  const { region, review } = await launch();
  const list = region("Sessions and their findings");
  await expect(list).toContainText("301 sessions");
  await expect(list).toContainText("Chat 100.");
  await review("many-sessions");
  await expect(() => scrollTo(list, 1).then(() => expect(list).toContainText("Chat 399.", { timeout: 1000 }))).toPass();
  await region("My OpenClaw").getByRole("searchbox").fill("Chat 100");
  await region("My OpenClaw").getByRole("searchbox").press("Enter");
  await expect(list).toContainText("1 of 301 sessions");
});

test("a draft outlasts a restart, and the keyboard reaches what a tooltip says", async ({ launch }) => {
  const first = await launch(sessionWith());
  await first.send("One.");
  await first.page.getByLabel("Message", { exact: true }).fill("Half a thought");
  await first.page.getByRole("tab", { selected: true }).focus();
  await first.page.keyboard.press("ArrowRight");
  await expect(first.page.getByRole("tooltip")).toHaveText(/^Who added what to the instructions/);
  await first.review("explanation");
  await first.app.close();
  const { page } = await launch();
  await expect(page.getByLabel("Message", { exact: true })).toHaveValue("Half a thought");
});
