import { linkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { assistant, session, user } from "../test/support/histories.ts";
import { named, chat, put, stateFolder } from "../test/support/state-folder.ts";
import { sessionOf, times } from "../test/support/story.ts";
import { sessionOn, sessionWith, test } from "./app.ts";

test.beforeEach(({ home }) => {
  Object.assign(process.env, { OPENCLAW_STATE_DIR: join(home, "openclaw"), CODEX_HOME: join(home, "their-codex") });
});

test("scan the usual folders, filter and search them, and open a session at the evidence", async ({ launch, home }) => {
  const dir = join(home, "openclaw");
  using _store = stateFolder(dir);
  const photo = { type: "image", mimeType: "image/png", data: "A".repeat(2 ** 21) };
  const withPhoto = { type: "message", message: { role: "user", content: [{ type: "text", text: "Look." }, photo] } };
  put(dir, "agents/ops/sessions/photo.jsonl", session([withPhoto, assistant("A cat.")]));
  put(dir, "agents/ops/sessions/damaged.jsonl", "not a session");
  const window = await launch(sessionWith());
  const { page, pane, button, region } = window;
  const rows = region("My OpenClaw").locator("tbody tr");

  await button("My OpenClaw").click();
  await expect(rows).toHaveCount(5);
  await expect(rows.first()).toContainText("empty-compaction");
  await page.getByText("1 could not be read").click();
  await expect(region("My OpenClaw")).toContainText("damaged.jsonl: it is not an OpenClaw session");
  await window.review("health");

  await button("empty-compaction: 1 session").click();
  await expect(rows).toHaveCount(1);
  await rows.getByRole("button", { name: "empty-compaction" }).dblclick();
  await expect(page.getByRole("tab", { name: "Compaction", selected: true })).toBeVisible();
  await expect(pane).toContainText("Asked: Plan the release.");

  await button("My OpenClaw").click();
  await button("Clear the filters").click();
  await rows.getByRole("button", { name: "2 rollouts" }).click();
  await page.getByRole("tab", { name: "Request" }).click();
  await expect(pane).toContainText("Codex's thread");

  await button("My OpenClaw").click();
  await window.choose("Agent", "ops");
  await expect(rows).toHaveCount(2);
  await rows.getByRole("button", { name: "photo.jsonl" }).click();
  await page.getByText("Where the bytes are: 2 MB, of which 2 MB is images").click();
  await button("Turn 1, user message").click();
  await expect(pane.locator("details[open]")).toContainText("Look.");
  await window.review("file-weight");

  await button("My OpenClaw").click();
  await window.choose("Period", "Last 7 days");
  await expect(page.getByText("No session matches")).toBeVisible();
  await button("Clear the filters").click();
  await page.getByLabel("Search the sessions' text").fill("OPS/42");
  await page.keyboard.press("Enter");
  await expect(rows).toHaveCount(1);
  await window.review("health-search");
  await rows.getByRole("button", { name: "user, turn 1" }).click();
  await expect(pane.locator("details[open]")).toContainText("The vault is ops/42.");
});

test("a turn runs during a scan, which can be cancelled and whose folders outlast a restart", async ({
  launch,
  home,
  witness,
}) => {
  const dir = join(home, "elsewhere");
  // Links are free to make, and each is read in full.
  const long = put(dir, "many/0.jsonl", session(Array.from({ length: 5000 }, (_, at) => user(`${at} `.repeat(400)))));
  for (let at = 1; at < 1000; at += 1) linkSync(long, join(dir, "many", `${at}.jsonl`));
  put(dir, "small.jsonl", chat("Hello."));
  put(dir, "other/small.jsonl", named("other", chat("Hello again.")));
  const first = await launch(sessionOn(witness));
  await first.send("Hello.");
  await first.button("My OpenClaw").click();
  await expect(first.region("My OpenClaw")).toContainText("Name a folder to scan");
  await first.answerFileDialog(dir);
  await first.button("Choose folders…").click();
  await expect(first.page.getByText(/^[1-9]\d* of 1,002 files/)).toBeVisible();
  await first.review("health-scanning");
  await first.page.getByRole("navigation", { name: "Sessions" }).getByRole("button", { name: "Hello." }).click();
  await first.send("Still there?");
  await first.button("My OpenClaw").click();
  await first.button("Cancel").click();
  await expect(first.region("My OpenClaw")).toContainText("The reading was cancelled");
  await expect(first.region("My OpenClaw").locator("tbody tr").first()).toContainText("5,000");
  await first.button("Refresh").click();
  await first.app.close();

  rmSync(join(dir, "many"), { recursive: true });
  const second = await launch();
  await second.button("My OpenClaw").click();
  await expect(second.region("My OpenClaw")).toContainText("other/small.jsonl");
});

test("a folder's faults are listed by cause, with what each cost and the setting that mends it", async ({
  launch,
  home,
}) => {
  const dir = join(home, "openclaw");
  const usage = [80_000] as [number];
  const beats = [
    { say: "Hello", usage: [12_000] as [number] },
    times(12, () => ({ say: "[OpenClaw heartbeat poll]", pause: 1800, usage })),
  ];
  const loop = [
    { say: "Deploy", usage: [9000] as [number], work: times(12, () => ({ run: "status", gives: "pending" })) },
  ];
  const forgetful = [
    { say: "The door code is D-4471.", work: [{ run: "ls", gives: "image/png notes/a.md" }] },
    { summary: "A door." },
    { say: "What is the door code?" },
  ];
  put(
    dir,
    "openclaw.json",
    '{ models: { providers: { p: { models: [{ id: "m1", cost: { input: 5, output: 20 } }] } } } }',
  );
  for (const [id, story] of Object.entries({ a: beats, b: beats, c: loop, d: forgetful }))
    put(dir, `agents/main/sessions/${id}.jsonl`, named(id, sessionOf(story)));
  const window = await launch(sessionWith());
  const { page, pane, button, region, tab } = window;
  await button("My OpenClaw").click();
  await expect(page.getByRole("list", { name: "What to act on" }).getByRole("listitem")).toHaveText([
    /^idle-spend\$9\.602 sessions.*heartbeat\.isolatedSession to true/,
    /^no-progress\$0\.50.*loopDetection/,
    /^needed-again1 turn/,
  ]);
  await window.review("causes");
  await region("My OpenClaw").locator("tbody").getByRole("button", { name: "needed-again" }).click();
  await tab("Findings");
  await expect(region("needed-again")).toContainText("The user had said it in turn 1: “The door code is D-4471.”");
  await window.review("needed-again");
  await tab("Overview");
  await expect(pane.locator(".lost-facts code").first()).toHaveText("D-4471");
  await expect(pane.locator(".lost-facts")).toContainText("needed later");
  await expect(pane.locator(".lost-facts")).not.toContainText("image/png");
  await window.review("losses");
});
