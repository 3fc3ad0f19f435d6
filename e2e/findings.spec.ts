import { expect } from "@playwright/test";
import { CALL_CHANNEL } from "../src/preload/bridge.ts";
import { turnscope } from "../test/support/cli.ts";
import { write } from "../test/support/histories.ts";
import { engineWith, writePlugin } from "../test/support/plugins.ts";
import { rolloutOf, times } from "../test/support/story.ts";
import { sessionWith, test } from "./app.ts";

const FORGETFUL = engineWith(`assemble: async ({ messages, prompt }) =>
  ({ messages: messages.slice(0, 2), estimatedTokens: 0, systemPromptAddition: "Asked: " + prompt }),`);

test("a finding appears live and leads to its evidence, and the request is taken apart", async ({ launch, home }) => {
  const window = await launch(sessionWith({ engine: writePlugin(home, FORGETFUL), projection: "structured" }));
  const { page, pane, button, region, entries, tab } = window;
  await page.getByRole("dialog").getByRole("button", { name: /^Run/ }).click();
  await expect(entries).toHaveCount(1);
  for (const text of ["The key is in ops/42.", "The ticket is OPS-7731.", "What is the ticket?"])
    await window.send(text);

  await expect(entries.last()).toContainText(/\d findings/);
  await page
    .getByRole("banner")
    .getByRole("button", { name: /\d findings/ })
    .click();
  await expect(region("recent-turn-missing")).toContainText("the engine's fault");
  await window.review("findings");
  await button("Mute engine-bypassed").click();
  await expect(region("engine-bypassed")).toHaveCount(0);

  await region("recent-turn-missing").getByRole("button", { name: "Show the message in turn 3" }).click();
  await expect(pane.locator(".row.current")).toContainText("The ticket is OPS-7731.");
  await button("Follow").click();
  await expect(page.getByLabel("The message's way to the model").getByRole("listitem").nth(1)).toContainText("lost");
  await window.review("follow");

  await tab("Request");
  const anatomy = page.getByRole("table", { name: "Tokens by source" });
  await expect(anatomy).toContainText("Provider's count");
  const figures = (await anatomy.locator("td:nth-child(2)").allTextContents()).map((text) =>
    Number(text.replace(",", "")),
  );
  const [counted, difference, reported] = figures.splice(-3);
  expect([figures.reduce((total, each) => total + each), counted + difference]).toEqual([counted, reported]);
  await window.review("anatomy");
  await button("Diff").click();
  await expect(region("Against the request before")).toContainText("The prefix breaks in");
  await window.review("request-diff");
});

test("a file's incident is named, with its effect under it, and leads to the item", async ({ launch, home }) => {
  const looping = times(4, (n) => ({
    say: `写真 ${n} を見て`,
    images: [n * 9000],
    work: [{ summary: "写真を見た。" }],
    usage: [190_000] as [number],
  }));
  const window = await launch({ file: { path: write(home, "rollout.jsonl", rolloutOf(looping)) } });
  const { page, pane, region, tab } = window;
  await tab("Findings");
  await expect(pane.locator(".finding h3")).toHaveText(["survives-compaction", "compaction-loop"]);
  await expect(pane.locator(".finding.effect")).toContainText("because of survives-compaction");
  await window.review("cause-and-effect");
  await region("survives-compaction").getByRole("button", { name: /^Show/ }).click();
  await expect(pane.locator(".row.current")).toContainText("写真 4 を見て");
  await window.review("survivor");

  await tab("Findings");
  const mutes = page.getByRole("button", { name: /^Mute / });
  await expect(mutes.nth(1)).toBeVisible();
  // Both before the first is answered.
  await mutes.evaluateAll((buttons: HTMLElement[]) => [buttons[0], buttons.at(-1)].map((each) => each!.click()));
  await expect(page.getByRole("button", { name: /^Unmute / })).toHaveCount(2);
});

test("a long examination shows its progress, while the other panes answer", async ({ launch }) => {
  const { app, page, pane, region, send, tab } = await launch(sessionWith({ engine: "sliding-window" }));
  for (const text of ["One.", "Two.", "Three."]) await send(text);
  // Each spell is cut to one turn and the last is held back, so that no clock decides what is seen.
  const finish = await app.evaluateHandle(({ webContents }, channel) => {
    const { ipc } = webContents.getAllWebContents()[0];
    const answer = ipc["_invokeHandlers"].get(channel);
    const held = Promise.withResolvers<void>();
    ipc.removeHandler(channel);
    ipc.handle(channel, async (event, method, request) => {
      if (request?.name === "examination") request.args.forMs = 0;
      if (request?.args?.from === 2) await held.promise;
      return answer(event, method, request);
    });
    return held.resolve;
  }, CALL_CHANNEL);
  await page.reload();

  await tab("Findings");
  await expect(page.getByRole("progressbar", { name: "Turns examined" })).toHaveAttribute("value", "2");
  await tab("Transcript");
  await expect(pane).toContainText("Two.");
  await tab("Findings");
  await finish.evaluate((resolve) => resolve());
  await expect(region("accumulating-context")).toBeVisible();
});

test("search finds CJK text in a pane and across sessions, and the palette reaches the actions", async ({ launch }) => {
  const window = await launch(sessionWith());
  const { page, pane, button, entries, tab } = window;
  await window.send("締め切りは3月14日です。");
  await page.keyboard.press("Control+K");
  await page.keyboard.type("new sess");
  await window.review("palette");
  await page.keyboard.press("Enter");
  await expect(entries).toHaveCount(0);
  for (const text of ["Hello.", "新しい締め切りは4月です。"]) await window.send(text);

  await tab("Transcript");
  await page.keyboard.press("Control+f");
  await page.keyboard.insertText("新しい締め切り");
  await expect(pane.locator("mark").first()).toHaveText("新しい締め切り");
  await page.keyboard.press("Enter");
  await expect(pane.locator(".row.current")).toContainText("新しい締め切り");
  await pane.getByRole("searchbox").fill("");
  await expect(pane.locator(".row")).toHaveCount(4);
  await expect(pane.locator(".row.current")).toContainText("新しい締め切り");

  await button("Search all sessions").click();
  await page.keyboard.insertText("締め切りは");
  await expect(page.getByRole("dialog").getByRole("group")).toHaveCount(2);
  await window.review("search");
  await page.getByRole("dialog").getByRole("option").last().click();
  await expect(entries).toHaveCount(1);
  await expect(pane.locator(".row.current")).toContainText("3月14日");
  await page.keyboard.press("F3");
  await expect(pane.locator(".row.current")).toContainText("4月");

  await page.keyboard.press("Control+K");
  await page.keyboard.type("/engine summarizing");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("combobox", { name: "Engine", exact: true })).toHaveValue("summarizing");
});

test("a failed check opens in the window at the fault", async ({ launch, home }) => {
  const { json } = await turnscope(home, ["check", writePlugin(home, FORGETFUL), "--case", "empty-history", "--json"]);
  const { page, pane } = await launch({ sessionId: json.cases[0].sessionId });
  await expect(pane.locator(".row.current")).toContainText("The change ticket is OPS-7731.");
  await expect(page.getByRole("dialog")).toHaveCount(0);
});
