import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { writeFiles } from "../test/support/folders.ts";
import { startGateway, summarizer } from "../test/support/gateway.ts";
import { sessionWith, test } from "./app.ts";

const MAIN = "agent:main:main";

test("watch a gateway: install, see turns arrive, follow a notification, replay, and go on after a restart", async ({
  launch,
  home,
}) => {
  const state = (process.env.OPENCLAW_STATE_DIR = join(home, "openclaw"));
  const window = await launch(sessionWith());
  const { app, page, pane, button, region, entries } = window;
  const view = region("My OpenClaw");
  const [rows, recorder] = [view.locator("tbody tr"), view.getByRole("listitem", { name: "Recorder" })];
  await app.evaluate(({ Notification }) => {
    Notification.prototype.show = function () {
      ((globalThis as any).shown ??= []).push(this);
    };
  });

  await button("My OpenClaw").dblclick();
  await expect(view).toContainText("Nothing was read");
  {
    using before = startGateway(state);
    await before.turn("agent:ops:nightly", "Rotate the logs.", { thread: 9 });
  }
  await button("Refresh").click();
  await button("Start watching").click();
  await window.choose("Order", "newest");
  await page.getByText("What is being read").click();
  await expect(rows).toContainText(["Rotate the logs."]);
  await expect(recorder).toContainText("Installing it would add every engine call");
  await button("Install the recorder…").click();
  await expect(page.getByRole("dialog")).toContainText("allowConversationAccess");
  await window.review("install-recorder");
  await button("Install").dblclick();
  await expect(recorder).toContainText("restart it");
  // The plugin is put in place before the config names it.
  await expect.poll(() => readFileSync(join(state, "openclaw.json"), "utf8")).toContain("turnscope-recorder");

  using gateway = startGateway(state, summarizer());
  await gateway.turn(MAIN, "The deploy key is in vault path ops/42.", { thread: 1, traced: true });
  await expect(rows).toContainText([MAIN, "agent:ops:nightly"]);
  await expect(recorder).toContainText("It is attached");
  await rows.first().getByRole("button").first().dblclick();
  const reply = Promise.withResolvers();
  const slow = gateway.turn(MAIN, "And the ticket?", { thread: 1, hold: reply.promise });
  await expect(entries.last()).toContainText("running");
  reply.resolve(undefined);
  await slow.then(() => gateway.compact(MAIN, 1)).then(() => gateway.reset(MAIN));
  await window.idle(4);

  await button("Evaluate").click();
  await gateway.turn(MAIN, "Who are you?", { thread: 2, traced: true });
  await expect(button("My OpenClaw")).toContainText("1 error");
  expect(await app.evaluate(() => (globalThis as any).shown.map(({ title }) => title))).toEqual([
    `history-after-reset in ${MAIN}`,
  ]);
  await app.evaluate(() => (globalThis as any).shown[0].emit("click"));
  await expect(page.getByRole("tab", { name: "Context", selected: true })).toBeVisible();
  await expect(pane).toContainText("The user began with: The deploy key");
  await window.review("watched-session");
  await window.tab("Request");
  await expect(pane).toContainText("You are Codex.");

  await entries.nth(1).click();
  await button("Go on from here…").click();
  await window.choose("Engine", "sliding-window");
  await window.choose("Pause after", "assemble");
  await window.review("go-on");
  await button("Go on in a new session").dblclick();
  await expect(page.getByText(/Paused after assemble/)).toBeVisible();
  await page.keyboard.press("F8");
  await window.idle(2);
  await expect(button("Breakpoints")).toHaveText("Breakpoints");
  await expect(entries.last()).toContainText("And the ticket?");
  await window.tab("Request");
  await expect(pane).toContainText("vault path ops/42");
  await button("My OpenClaw").click();
  await expect(rows.first()).toContainText("history-after-reset");
  await window.review("watch");
  await window.answerFileDialog(writeFiles(join(home, "wrong"), { "notes.txt": "No session." }));
  await button("Choose folders…").click();
  await expect(view).toContainText("wrong");
  await expect(button("Stop watching")).toBeVisible();

  await app.close();
  const again = await launch();
  await expect(again.button("My OpenClaw")).toContainText("OpenClawlive");
});

test("a gateway with nothing installed shows each thread, an unrecorded cut, and a job's runs as one", async ({
  launch,
  home,
}) => {
  const state = (process.env.OPENCLAW_STATE_DIR = join(home, "openclaw"));
  using gateway = startGateway(state);
  for (const run of [1, 2, 3]) await gateway.turn(`agent:main:cron:job:run:${run}`, "[cron:job nightly] Check.");
  await gateway.turn("agent:codex:main", "The vault is ops/42.", { thread: 1 });
  await gateway.turn("agent:codex:main", "[OpenClaw heartbeat poll]", { thread: 2 });
  for (const number of [1, 2, 3]) await gateway.turn(MAIN, `Log ${number}. ${"All is well. ".repeat(200)}`);
  const window = await launch(sessionWith());
  const { page, pane, button, region, entries } = window;
  const rows = region("My OpenClaw").locator("tbody tr");

  await button("My OpenClaw").click();
  await window.choose("Order", "newest");
  await expect(rows).toContainText([MAIN, "agent:codex:main", "and 2 other runs"]);
  await rows.nth(1).getByRole("button").first().click();
  await expect(entries.last().locator(".badge")).toContainText(["heartbeat"]);
  await entries.last().click();
  await window.tab("Request");
  await expect(pane).toContainText("going by Codex's thread");
  await expect(pane.locator(".row")).toContainText(["heartbeat poll", "Answer"]);
  await expect(pane).not.toContainText("ops/42");
  await window.review("held-by-thread");

  await button("My OpenClaw").click();
  await rows.first().getByRole("button").first().click();
  await expect(entries).toHaveCount(3);
  await entries.last().click();
  await window.tab("Request");
  await expect(pane).toContainText(/An unrecorded cut took about \d+ tokens by turn 3/);
  await expect(pane.locator(".row").first()).toContainText("May have been cut");
  await expect(page.locator(".map .tone-doubtful").first()).toBeAttached();
  await window.review("unrecorded-cut");
});
