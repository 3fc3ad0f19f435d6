import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import { expect } from "@playwright/test";
import * as histories from "../test/support/histories.ts";
import { sessionWith, test } from "./app.ts";

const { assistant, INCIDENT, jsonl, said, sample, task, user, write } = histories;

test.beforeEach(({ home }) => {
  Object.assign(process.env, { OPENCLAW_STATE_DIR: join(home, "openclaw"), CODEX_HOME: join(home, "their-codex") });
});

function folder(...parts: string[]) {
  mkdirSync(join(...parts), { recursive: true });
  return join(...parts);
}

async function openByDialog({ answerFileDialog, button }, path: string) {
  await answerFileDialog(path);
  await button("Open a file").click();
}

/** Only a file input gives a page a `File` that is on disk, as a real drop does. */
async function drop(page, paths: string[]) {
  const input = await page.evaluateHandle(() =>
    Object.assign(document.createElement("input"), { type: "file", multiple: true }),
  );
  await input.asElement().setInputFiles(paths);
  await input.evaluate(({ files }) => {
    const dataTransfer = new DataTransfer();
    for (const file of files) dataTransfer.items.add(file);
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  });
}

test("find the compaction that lost something, follow the file, and try an engine on it", async ({
  launch,
  home,
  witness,
}) => {
  const path = write(home, "incident.jsonl", INCIDENT);
  const window = await launch({ file: { path }, setup: { modelSource: "endpoint", baseUrl: witness.baseUrl } });
  const { page, pane, button, region, entries, tab } = window;
  await expect(entries).toHaveCount(4);
  await expect(page.getByText("8 messages, 7 in its history")).toBeVisible();
  await expect(region("About this file")).toContainText("does not hold what an engine assembled");
  await expect(page.getByRole("tab")).toHaveText([
    /Overview/,
    /Step/,
    /Request/,
    /Transcript/,
    /Compaction/,
    /Pins/,
    /Findings/,
  ]);
  await expect(region("The engine, after turn 2")).toContainText("ops/42");
  await window.review("file-overview");
  await entries.last().getByRole("button").first().click();
  await expect(pane.locator("summary").first()).toContainText("A deploy is planned.");

  await entries.nth(2).getByRole("button").first().click();
  await expect(pane.locator("details[data-mark=dropped]").first()).toContainText("ops/42");
  await expect(entries.nth(2)).not.toContainText(" ms");
  await window.review("file-compaction");

  const next = { id: "e10", parentId: "e9", ...user("<img src=x onerror=alert(1)> still there?") };
  appendFileSync(path, `${jsonl([next])}{"type":"mess`);
  await expect(entries.last()).toContainText("<img src=x onerror=alert(1)> still there?");
  await expect(region("About this file")).toContainText("Line 12 was skipped");

  const before = readFileSync(path, "utf8");
  await button("Go on from here…").click();
  await window.choose("Engine", "sliding-window");
  await page.getByLabel("Next prompt").fill("Where is the key?");
  await button("Preview").click();
  await expect(region("What the engine would assemble")).toContainText("ops/42");
  await window.review("file-try");
  expect(witness.requests).toEqual([]);
  await page.getByLabel("Token budget").fill("5000");
  await page.keyboard.press("Enter");
  await expect(region("What the engine would assemble")).toHaveCount(0);

  await button("Go on in a new session").click();
  await expect(entries).toContainText([/ops\/42.*Imported 6 messages/s]);
  await expect(page.getByLabel("Message", { exact: true })).toHaveValue("Where is the key?");
  await window.review("continued");
  await window.send("Where is the key?");
  expect(witness.last.all).toContain("vault path ops/42");
  expect(witness.last.all).not.toContain("A deploy is planned.");
  expect(readFileSync(path, "utf8")).toBe(before);

  // The recording of that session, masked, opens as a file in its turn.
  const exported = join(home, "report.turnscope");
  await button("Export the recording").click();
  await expect(region("What the file will hold")).toContainText("OPS-1187");
  await page.getByLabel("Also mask").fill("ops-1187\nassistant");
  await expect(region("What the file will hold")).toContainText("The ticket is [masked].");
  await expect(region("Masks")).toContainText(/ops-1187\d+ places, none left/);
  await expect(region("Masks")).toContainText("“assistant” remains among the recording's own words");
  await window.review("export");
  await window.answerFileDialog(exported);
  await button("Save…").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(readFileSync(exported, "latin1")).not.toContain("OPS-1187");
  await drop(page, [exported]);
  await expect(page.getByText("Turnscope recording", { exact: true })).toBeVisible();
  await tab("Request");
  await expect(pane).toContainText("The ticket is [masked].");
});

test("every kind of file opens: from the usual folders, by dialog, by a drop and from the menu", async ({
  launch,
  home,
}) => {
  using store = histories.openStore(join(folder(home, "openclaw/agents/main/agent"), "openclaw-agent.sqlite"));
  store.append("old", INCIDENT);
  store.append("new", histories.session([user("The newest session"), assistant("Yes.")]));
  const rollout = write(
    folder(home, "their-codex/sessions/2026/03/01"),
    "rollout-1.jsonl",
    histories.rollout(
      task(said("user", "Where is the key?"), said("assistant", "I do not know."), histories.counted(7000)),
    ),
  );
  const window = await launch(sessionWith());
  const { app, page, button, region, entries } = window;
  const shows = (format: string) => expect(page.getByRole("banner").getByText(format, { exact: true })).toBeVisible();

  await button("My OpenClaw").click();
  await expect(region("My OpenClaw")).toContainText("Where is the key?");
  await region("My OpenClaw").getByRole("button", { name: "The newest session" }).click();
  await expect(entries).toContainText(["The newest session"]);
  await openByDialog(window, join(home, "openclaw/agents/main/agent/openclaw-agent.sqlite"));
  await shows("OpenClaw store");
  await window.choose("Session", "old");
  await expect(entries).toHaveCount(4);
  await window.answerFileDialog(rollout);
  await button("Pair with its rollout…").click();
  await expect(button("Unpair (1 turn in both)")).toBeVisible();

  await drop(page, [write(home, "export.html", histories.htmlExport(INCIDENT))]);
  await shows("OpenClaw HTML export");
  await openByDialog(window, write(home, "session-branch.json", histories.branchExport(INCIDENT)));
  await shows("OpenClaw trajectory branch");
  await openByDialog(window, write(home, "archive.jsonl.zst", zstdCompressSync(jsonl(INCIDENT))));
  await shows("OpenClaw session");
  await openByDialog(window, write(home, "notes.txt", "Not a session"));
  await expect(page.getByRole("alert")).toContainText("notes.txt cannot be opened: it is not an OpenClaw session");
  await expect(entries).toHaveCount(4);

  await app.evaluate(({ Menu }) => {
    const recent = Menu.getApplicationMenu()?.items[0].submenu?.items.find(({ label }) => label === "Open Recent");
    recent?.submenu?.items.find(({ label }) => label === "export.html")?.click();
  });
  await shows("OpenClaw HTML export");
  await button("Take export.html off the list").click();
  await expect(page.getByLabel("Message", { exact: true })).toBeVisible();
});

test("the public samples open", async ({ launch }) => {
  test.skip(!sample(""), "The sample files are not at hand");
  const window = await launch({ file: { path: sample("openclaw-agent.sqlite") } });
  const shows = (text: string) => expect(window.page.getByRole("banner")).toContainText(text);
  await shows("40 messages, 40 in its history");
  await openByDialog(window, sample("codex-rollout-shapes.jsonl"));
  await shows("Codex rollout");
  await expect(window.entries.first()).toContainText("List the files");
  await openByDialog(window, sample("openclaw-session-v4.jsonl"));
  await shows("40 messages, 40 in its history");
  await openByDialog(window, sample("pi-session-v1.jsonl"));
  await shows("914 messages");
  await expect(window.entries).toHaveCount(88);
  await window.tab("Transcript");
  await expect(window.pane).toContainText("914 rows");
  await window.page.screenshot({ path: "test-results/screenshots/file-sample.png" });
});

test("a crashed page comes back as it was, and the next launch keeps the sizes and recent files", async ({
  launch,
  home,
}) => {
  const { app, page, entries, tab } = await launch({ file: { path: write(home, "incident.jsonl", INCIDENT) } });
  await entries.first().getByRole("button").first().click();
  await tab("Request");
  await page.getByRole("separator", { name: "Resize the session list" }).press("ArrowRight");
  const sidebarWidth = (of) => of.getByRole("navigation", { name: "Files" }).evaluate(({ clientWidth }) => clientWidth);
  await expect.poll(() => sidebarWidth(page)).toBeGreaterThan(260);

  // Playwright's own handle on the page dies with it.
  await app.evaluate(async ({ BrowserWindow }) => {
    const [{ webContents }] = BrowserWindow.getAllWindows();
    const reloaded = new Promise((resolve) => webContents.once("did-finish-load", resolve));
    webContents.forcefullyCrashRenderer();
    await reloaded;
  });
  const selected = () =>
    app.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(
        `["[role=tab][aria-selected=true]", "article [aria-current=true] strong"].map((each) => document.querySelector(each)?.textContent)`,
      ),
    );
  await expect.poll(selected).toEqual(["Request", "Turn 1"]);
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setSize(1300, 700));
  await app.close();

  const second = await launch(sessionWith());
  await second.button("incident.jsonl").click();
  await expect(second.entries).toHaveCount(4);
  expect(await second.page.evaluate(() => outerWidth)).toBe(1300);
  expect(await sidebarWidth(second.page)).toBeGreaterThan(250);
});
