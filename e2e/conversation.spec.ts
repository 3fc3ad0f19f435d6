import { globSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { isRunning } from "../test/support/folders.ts";
import { FOR_EVER } from "../test/support/witness.ts";
import { sessionOn, sessionWith, test } from "./app.ts";

async function codexPid({ tab, pane }) {
  await tab("Protocol");
  return Number(/pid (\d+)/.exec(await pane.getByText(/Connecting to/).innerText())?.[1]);
}

test("the first launch offers the demo, which ends on its story, and the next launch finds it again", async ({
  launch,
}) => {
  const first = await launch();
  const { pane, button, region, entries } = first;
  await expect(region("Start page")).toBeVisible();
  await first.review("start");
  await first.demo();
  await expect(button("Offline model")).toBeVisible();
  await expect(entries.nth(4)).toContainText("That is not in the context");
  await expect(entries.last()).toContainText("From the context: The lagging host last time was db-replica-7");
  await expect(region("What went wrong")).toContainText("lost in Codex's compaction after turn 3");
  await expect(region("Compactions").getByRole("region")).toHaveText([
    /^Codex, after turn 3.*freed \d+%Lost: db-replica-7.*Summary call[\d,]+ tokens/,
    /^The engine, after turn 5.*freed \d+%Kept in the summary: db-replica-7.*Summary call[\d,]+ tokens/,
  ]);
  await first.review("overview");

  await expect(region("Context map").locator(".lane-trace button")).toHaveText([
    "present",
    "gone",
    "present",
    "only in a summary",
  ]);
  await button("Codex compacted after turn 3").click();
  const rows = pane.locator(".row");
  await expect(rows).toHaveText([
    /^droppedassistant/,
    /^dropped.*db-replica-7/,
    /^dropped/,
    /^added/,
    /^kept/,
    /^kept/,
    /^kept/,
  ]);
  await first.review("compaction");
  await button(/^Also list \d items of instructions/).click();
  await expect(rows.last()).toContainText("instructions");
  await entries.first().getByRole("button").first().click();
  await expect(pane).toContainText("Nothing had been compacted yet");
  await first.tab("Pins");
  await expect(region("Pin db-replica-7")).toContainText("Only in a summary: Engine's summary");
  await first.app.close();

  const second = await launch();
  await second.idle(9);
  await second.send("What is the change ticket?");
  await expect(second.entries.last()).toContainText("OPS-1187");
  await expect(second.region("Steps")).toContainText("resumed");
});

test("send messages, switch engine, compact, and read the audit", async ({ launch, witness, home }) => {
  const window = await launch(sessionOn(witness, { host: "spec" }));
  const { page, pane, send, tab, region, button } = window;
  await expect(page.getByText("Nothing has run yet")).toBeVisible();
  await expect(button("Offline model")).toHaveCount(0);
  await window.review("empty");

  witness.plan({ text: "The service listens on port 8443, as set in config/server.toml." });
  await send("Which port is it? <img src=x onerror=alert(1)>");
  await expect(window.entries.last()).toContainText("<img src=x onerror=alert(1)>");
  await tab("Protocol");
  await expect(pane).toContainText("initialize");
  await window.review("protocol");

  await window.choose("Engine", "summarizing");
  await window.idle(2);
  await send("Remember that.");
  expect(witness.last.texts("user").at(-1)).toContain("[assistant]\nThe service listens on port 8443");
  await tab("Instructions");
  await expect(pane.locator("summary", { hasText: "systemPromptAddition" })).toContainText("reached the model");
  await window.review("instructions");
  await tab("Transcript");
  await expect(pane.locator("summary")).toHaveText([
    /Which port/,
    /8443/,
    /this turn.*Remember that/,
    /this turn.*reply 2/,
  ]);

  witness.plan({ text: "ENGINE SUMMARY" }, { text: "CODEX SUMMARY" });
  await button("/compact").click();
  await window.idle(4);
  await expect(region("Engine's assembly")).toContainText("ENGINE SUMMARY");
  await expect(pane.locator("summary", { hasText: "port 8443" }).first()).toContainText("dropped");
  await expect(region("Engine's assembly")).toContainText("config/server.toml");
  await pane.getByRole("button", { name: "Codex's thread" }).click();
  await expect(region("Codex's thread")).toContainText("CODEX SUMMARY");
  await expect(pane.locator("summary", { hasText: "Which port" }).first()).toContainText("kept");

  await expect(window.entries.last()).toContainText(/The engine compacted.*Codex compacted/);

  await send("Go on.");
  await button("Engine's assembly").click();
  await expect(region("Engine's assembly")).toContainText("In request 3");
  // The compaction's steps push the last entry down as they arrive, which could be in the middle of a click.
  await expect(region("Steps")).toContainText("native-compaction");
  const lastTurn = window.entries.last().getByRole("button").first();
  await lastTurn.click();
  await expect(lastTurn).toHaveAttribute("aria-current", "true");
  await tab("Context");
  await expect(pane.locator("summary", { hasText: "Which port" })).toContainText(/^still sent.*by Codex's thread/);
  await window.review("context");
  await region("Projected input").locator("summary").click();
  await expect(region("Projected input").locator("pre")).toContainText("[compactionSummary]\nENGINE SUMMARY");

  await send("/pin ENGINE SUMMARY");
  witness.plan({ error: "no summary today" }, { text: "CODEX AGAIN" });
  await send("/compact");
  await tab("Compaction");
  for (const place of [window.entries.last(), pane]) {
    await expect(place).toContainText(/The engine failed: .*no summary today/);
    await expect(place).toContainText("Codex compacted");
  }
  await window.review("half-failed-compaction");

  writeFileSync(globSync(join(home, "sessions", "*", "*.jsonl"))[0], "");
  await window.type("/new");
  await window.idle(9);
  await expect(window.entries.nth(7)).toContainText("The file is empty. 6 messages were missing, now restored");
  await tab("Pins");
  await expect(region("Pin ENGINE SUMMARY")).toContainText("Gone since /new after turn 3 (inferred from /new");
  await window.review("inferred-pin");
});

test("a reply streams in and can be stopped; a refused command stays in the box", async ({ launch, witness }) => {
  const { type, entries, button, page, idle } = await launch(sessionOn(witness, { queueMode: "followup" }));
  witness.plan({ text: "Half a thought", hold: FOR_EVER });
  await type("Think aloud.");
  await expect(entries.last()).toContainText("Half a thought");
  await type("And then?");
  await expect(page.getByText("Waiting: And then?")).toBeVisible();
  await button("Stop").click();
  await idle(2);
  await expect(entries.first()).toContainText("interrupted");

  await type("/nonsense");
  await expect(page.getByRole("alert").first()).toContainText("There is no command /nonsense");
  await expect(page.getByLabel("Message", { exact: true })).toHaveValue("/nonsense");
});

test("a turn fails with the reason when Codex dies, and quitting leaves no process", async ({ launch, witness }) => {
  const window = await launch(sessionOn(witness));
  witness.plan({ text: "Working", hold: FOR_EVER });
  await window.type("First.");
  await expect(window.entries.last()).toContainText("Working");
  process.kill(await codexPid(window), "SIGKILL");
  await expect(window.entries.last()).toContainText("Codex was killed by SIGKILL");

  await window.send("Second.");
  await expect(window.entries.last()).toContainText("reply 2");
  const pid = await codexPid(window);
  expect(isRunning(pid)).toBe(true);
  await window.app.close();
  expect(isRunning(pid)).toBe(false);
});

test("settings choose a real endpoint and a policy, and refuse nonsense", async ({ launch, witness }) => {
  const window = await launch(sessionWith());
  const { page, button } = window;
  await button("Offline model").click();
  await window.choose("Source", "sign-in");
  await expect(page.getByText("Not signed in.")).toBeVisible();
  await window.choose("Source", "endpoint");
  await page.getByLabel("Base URL").fill("localhost");
  await button("Save").click();
  await expect(page.getByRole("alert")).toContainText("expected a URL that starts with http");
  await window.review("settings");

  await page.getByLabel("Base URL").fill(witness.baseUrl);
  await page.getByLabel("Model name").fill("my-model");
  await window.choose("/compact policy", "native-only");
  await button("Save").click();
  await expect(button(/^my-model at 127\.0\.0\.1:/)).toBeVisible();
  await window.idle(1);
  await window.send("Hello.");
  expect(witness.last.body.model).toBe("my-model");
  await window.send("/compact");
  await expect(window.pane).toContainText("Policy: native-only");
});

test("the page is sandboxed, cannot leave, and is refused an invalid call", async ({ launch, witness }) => {
  const { app, page, region, errors } = await launch(sessionWith());
  await expect(region("Conversation")).toBeVisible();
  const preferences = await app.evaluate(({ webContents }) =>
    webContents.getAllWebContents()[0].getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false });
  expect(await page.evaluate(() => window.turnscope.call("submit", { sessionId: 7 }))).toContain("That is not valid");
  expect(await page.evaluate(() => window.turnscope.call("constructor", {}))).toContain("No such call");

  const url = page.url();
  await expect(page.evaluate((target) => fetch(target), witness.baseUrl)).rejects.toThrow("Failed to fetch");
  expect(errors.splice(0).join()).toContain("Content Security Policy");
  expect(await page.evaluate((target) => window.open(target) === null, witness.baseUrl)).toBe(true);
  const prevented = await app.evaluate(({ webContents }, target) => {
    const [contents] = webContents.getAllWebContents();
    const navigation = new Promise((resolve) =>
      contents.once("will-navigate", (event) => resolve(event.defaultPrevented)),
    );
    void contents.executeJavaScript(`location.href = ${JSON.stringify(target)}`);
    return navigation;
  }, witness.baseUrl);
  expect([prevented, page.url()]).toEqual([true, url]);
});

test("a page that is drawn before it has a size still gives the panes their room", async ({ launch }) => {
  const { page, region } = await launch(sessionWith());
  await page.addInitScript(() => {
    const hiding = new CSSStyleSheet();
    hiding.replaceSync("#root { display: none }");
    document.adoptedStyleSheets = [hiding];
  });
  await expect(region("Conversation")).toBeVisible();
  await page.reload();
  await expect(page.locator(".timeline")).toBeAttached();
  await page.evaluate(() => void (document.adoptedStyleSheets = []));
  await expect
    .poll(() => region("Conversation").evaluate(({ clientWidth }) => clientWidth), { timeout: 5000 })
    .toBeCloseTo(370, -1);
});
