import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { escalated, lastOutput, ours } from "../test/support/calls.ts";
import { ROOT, writeFiles } from "../test/support/folders.ts";
import { sessionOn, test } from "./app.ts";

test("approvals and questions are answered in the composer", async ({ launch, witness, home }) => {
  const workspace = writeFiles(join(home, "workspace"), { "README.md": "A workspace." });
  const window = await launch(sessionOn(witness, { workspace }));
  const { type, idle, button, region, entries } = window;

  witness.plan(escalated("touch refused"), escalated("touch made"), escalated("touch made"), { text: "Made it." });
  await type("Make a file.");
  await expect(region("Approval")).toContainText(/It must write\..*touch refused.*workspace/);
  await window.review("approval");
  await button("Deny").click();
  await expect(region("Approval")).toContainText("touch made");
  await button("Allow always").click();
  await idle(1);
  expect(["refused", "made"].map((name) => existsSync(join(workspace, name)))).toEqual([false, true]);
  await expect(entries.last().locator(".entry-text .badge")).toHaveText(["refused", "allowed", "allowed"]);

  const options = ["Staging", "Production"].map((label) => ({ label, description: `The ${label} cluster` }));
  const questions = [{ id: "where", header: "Target", question: "Where shall I deploy?", options }];
  const ask = { call: { name: "request_user_input", args: { questions } } };
  witness.plan(ask, ask);
  await type("Deploy.");
  await expect(region("Question")).toContainText("Where shall I deploy?");
  await window.review("question");
  await button("Production").click();
  await expect.poll(() => lastOutput(witness.last)).toContain("Production");
  await expect(entries.last().getByText("asked", { exact: true })).toHaveCount(2);
  await type("My laptop");
  await idle(2);
  expect(lastOutput(witness.last)).toContain("My laptop");

  await type("/diagnostics it forgot the port");
  await expect(region("Approval")).toContainText("it forgot the port");
  await expect(button("Allow always")).toHaveCount(0);
  await button("Deny").click();
  await idle(3);
  await expect(entries.last()).toContainText(/The local bundle is.*Nothing was sent/s);
});

test("the chat shows images, steering, private text and heartbeats, on either runtime", async ({ launch, witness }) => {
  const window = await launch(sessionOn(witness, { queueDebounceMs: 0 }));
  const { page, type, send, idle, button, entries } = window;
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 320, height: 90 } });

  const picker = page.locator("input[type=file]");
  await picker.setInputFiles({
    name: "notes.png",
    mimeType: "image/png",
    buffer: readFileSync(join(ROOT, "package.json")),
  });
  await type("What is this?");
  await expect(page.getByRole("alert")).toContainText("notes.png is not a PNG, JPEG, GIF or WebP image");
  await button("Remove notes.png").click();
  await picker.setInputFiles({ name: "toolbar.png", mimeType: "image/png", buffer });
  await send("What is this?");
  expect(witness.last.body.input.at(-1).content.map((part) => part.type)).toContain("input_image");
  await expect(entries.last().locator("img")).toHaveJSProperty("naturalWidth", 320);

  const release = Promise.withResolvers();
  witness.plan({ text: "Reading the logs", hold: release.promise }, { text: "Only the errors, then." });
  await type("Summarize the logs.");
  await expect(entries.last()).toContainText("Reading the logs");
  await type("Errors only.");
  await expect(window.region("Steps").getByText("steer", { exact: true })).toBeVisible();
  await expect(page.getByText("Waiting:")).toHaveCount(0);
  release.resolve(undefined);
  await idle(2);
  await expect(entries.last()).toContainText("steered Errors only.");

  await button("Settings").click();
  await window.choose("Visible replies", "message_tool");
  await button("Save").click();
  await idle(3);
  witness.plan(ours("message", { action: "send", message: "Two errors." }), { text: "I should check again." });
  await send("How many?");
  await expect(entries.last()).toContainText(/sent Two errors\..*private I should check again\./);

  witness.plan(ours("heartbeat_respond", { outcome: "needs_attention", notify: true, summary: "The disk is full." }));
  await button("Run a heartbeat").click();
  await idle(5);
  await expect(entries.last()).toContainText(/heartbeat: notified.*notified The disk is full\./);

  await window.choose("Runtime", "openclaw");
  await idle(6);
  await send("And now?");
  expect(witness.last.headers["user-agent"]).toContain("OpenAI/JS");
  expect(witness.last.texts("user")).toEqual(expect.arrayContaining(["Errors only.", "And now?"]));
  await entries.first().getByRole("button").first().click();
  await window.review("chat");
});

test("neither a secret answer that was never sent nor the launch's set-up is left behind", async ({
  launch,
  witness,
}) => {
  const { app, page, type, button, region, idle } = await launch(sessionOn(witness));
  expect(await app.evaluate(() => process.env.TURNSCOPE_OPEN)).toBeUndefined();
  const options = ["Skip", "Later"].map((label) => ({ label, description: label }));
  const questions = [{ id: "key", header: "Key", question: "Which phrase?", isSecret: true, options }];
  witness.plan({ call: { name: "request_user_input", args: { questions } } });
  await type("Sign in.");
  await expect(region("Question")).toContainText("Which phrase?");
  const box = page.getByRole("textbox", { name: "Message" });
  await box.fill("open sesame");
  await expect(button("Preview")).toBeDisabled();
  await button("Stop").click();
  await idle(1);
  await expect(box).toHaveValue("");
});
