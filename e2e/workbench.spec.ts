import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { ROOT, writeFiles } from "../test/support/folders.ts";
import { sessionWith, test } from "./app.ts";

function copyExample(home: string) {
  const dir = join(home, "my-plugin");
  cpSync(join(ROOT, "examples", "recent-notes"), dir, { recursive: true });
  return dir;
}

function editSource(dir: string, from: string, to: string) {
  const source = readFileSync(join(dir, "index.ts"), "utf8");
  expect(source).toContain(from);
  writeFileSync(join(dir, "index.ts"), source.replace(from, to));
}

async function setBreakpoint({ page, button }, name: string) {
  await button(/Breakpoints/).click();
  await page.getByLabel(name, { exact: true }).check();
  await page.keyboard.press("Escape");
}

test("an author loads a plugin, stops at assemble, edits the source, and sees the turn again", async ({
  launch,
  home,
}) => {
  const dir = copyExample(home);
  const window = await launch(sessionWith());
  const { page, button, region, pane } = window;

  await window.choose("Engine", "Load a plugin…");
  await page.getByLabel("Plugin folder or entry file").fill(dir);
  await page.getByLabel("Turns to keep").fill("1");
  await window.review("load-plugin");
  await button("Load").click();
  await expect(page.getByText("This is not a sandbox.")).toBeVisible();
  await window.review("trust");
  await button("Run it").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await window.idle(1);
  await window.send("Note: answer in French.");
  await window.send("The second message.");

  await setBreakpoint(window, "assemble");
  await window.type("The third message.");
  await expect(page.getByText("Paused after assemble.")).toBeVisible();
  await expect(region("Input messages").locator("summary")).toHaveCount(4);
  await expect(region("Output messages").locator("summary")).toHaveText([/The second message/, /Noted/]);
  await expect(region("Logs")).toContainText("Kept 2 of 4 messages");
  await window.review("paused");

  editSource(dir, 'notes.join("\\n")', 'notes.join("\\n").toUpperCase()');
  await expect(page.getByText("The plugin's source was saved.")).toBeVisible();
  await button("Replay turn 3 with the new code").click();
  await expect(pane.locator("summary")).toHaveText([
    /Turn 1: identical/,
    /Turn 2: 1 line added/,
    /Turn 3: 1 line added, 1 removed/,
  ]);
  await expect(pane.getByText("+NOTE: ANSWER IN FRENCH.").last()).toBeVisible();
  await window.review("replay");

  await button("the original").click();
  await expect(page.getByText("Paused after assemble.")).toBeVisible();
  await page.keyboard.press("F10");
  await expect(page.getByText("Paused after project.")).toBeVisible();
  await page.keyboard.press("F8");
  await expect(page.getByText("The plugin was reloaded.")).toBeVisible();
  await window.app.close();

  const again = await launch();
  await again.type("No second question about trust.");
  await again.idle(6);
  await again.tab("Instructions");
  await expect(again.pane).toContainText("NOTE: ANSWER IN FRENCH.");
});

test("a paused assembly can be edited or aborted, and a draft previewed", async ({ launch, witness }) => {
  const window = await launch(
    sessionWith({ engine: "sliding-window", modelSource: "endpoint", baseUrl: witness.baseUrl }),
  );
  const { page, button, entries } = window;
  await window.send("The first message.");

  await page.getByLabel("Message", { exact: true }).fill("Only a draft.");
  await button("Preview").click();
  const projected = page.getByRole("dialog").getByRole("region", { name: "Projected input" });
  await expect(projected).toContainText(/The first message\..*Only a draft\./s);
  await window.review("preview");
  await button("Close").click();
  expect(witness.requests).toHaveLength(1);

  await setBreakpoint(window, "assemble");
  await window.type("To be edited.");
  await button("Edit the assembly…").click();
  await page.getByLabel("Instruction addition").fill("Speak like a pirate.");
  await page.getByLabel("Messages, as JSON").fill('[{"content": "no role"}]');
  await button("Apply and continue").click();
  await expect(page.getByRole("alert")).toContainText("messages[0].role");
  await page.getByLabel("Messages, as JSON").fill('[{"role": "user", "content": "Planted history."}]');
  await window.review("edit");
  await button("Apply and continue").click();
  await window.idle(2);
  await expect(entries.last().getByText("edited", { exact: true })).toBeVisible();
  expect(witness.last.all).toContain("Speak like a pirate.");
  expect(witness.last.texts("user").at(-1)).toContain("[user]\nPlanted history.\n</conversation_context>");

  await window.type("To be aborted.");
  await expect(page.getByText("Paused after assemble.")).toBeVisible();
  await page.keyboard.press("Shift+F5");
  await window.idle(3);
  await expect(entries.last()).toContainText("interrupted");
  expect(witness.requests).toHaveLength(2);
});

test("a missing entry is named by the user, and a failure stops at its source", async ({ launch, home }) => {
  const dir = writeFiles(join(home, "unbuilt"), {
    "package.json": { openclaw: { extensions: ["./dist/index.js"] } },
    "src/plugin.ts": `export default (api: any) => api.registerContextEngine("unbuilt", () => ({
      info: { id: "unbuilt" },
      async assemble() {
        throw new Error("the index is corrupt");
      },
      async afterTurn({ runtimeContext }: any) {
        setTimeout(() => runtimeContext.llm.complete({ messages: [{ role: "user", content: "Later." }], purpose: "tidy up" }), 300);
      },
    }));`,
  });
  const window = await launch(sessionWith());
  const { page, button } = window;
  await window.choose("Engine", "Load a plugin…");
  await window.answerFileDialog(dir);
  await button("Browse…").click();
  await expect(page.getByText("The declared entry ./dist/index.js is missing")).toBeVisible();
  await button("Use src/plugin.ts").click();
  await button("Load").click();
  await button("Do not run it").click();
  await expect(page.getByRole("alert").last()).toContainText("was not allowed to run");
  await button("Load").click();
  await button("Run it").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await setBreakpoint(window, "any step that fails");
  await window.type("Hello.");
  await expect(page.getByRole("figure", { name: "Source" })).toContainText(/plugin\.ts:4.*throw new Error/s);
  await button("Continue").click();
  await expect(window.entries.last()).toContainText("Noted.");
  await expect(window.region("Background")).toContainText("tidy up");
  await window.review("failure");

  await button("Settings").click();
  await page.getByLabel("Run under Node's inspector").check();
  await button("Save").click();
  await expect(page.getByText(/ws:\/\/127\.0\.0\.1:\d+\//)).toBeVisible();
});

test("a session starts from a file, replays under another engine, and is saved and deleted", async ({
  launch,
  home,
}) => {
  const lines = [
    { type: "session", id: "old" },
    { type: "message", message: { role: "user", content: "The locker code is 4711." } },
  ];
  writeFiles(home, { "old.jsonl": lines.map((line) => JSON.stringify(line)).join("\n") });
  const window = await launch({ from: join(home, "old.jsonl") });
  const { button, page } = window;
  await expect(window.entries).toContainText("Imported 1 message.");
  await window.send("What is the locker code?");
  await expect(window.entries.last()).toContainText("4711");

  await window.answerFileDialog(join(home, "saved.json5"));
  await button("Save as a scenario").click();
  await expect(() =>
    expect(readFileSync(join(home, "saved.json5"), "utf8")).toContain("What is the locker code?"),
  ).toPass();

  await button("Go on from here…").click();
  await page.getByRole("dialog").getByRole("combobox", { name: "Engine" }).selectOption("summarizing");
  await window.review("replay-dialog");
  await button("Go on in a new session").click();
  await expect(window.pane).toContainText("+[systemPromptAddition]");

  const sessions = page.getByRole("navigation", { name: "Sessions" }).getByRole("listitem");
  await expect(sessions).toHaveCount(2);
  await button("Delete the session").click();
  await window.review("delete");
  await button("Delete").click();
  await expect(sessions).toHaveCount(1);
});
