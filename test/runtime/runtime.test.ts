import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { lastOutput, ours, PIXEL, shell } from "../support/calls.ts";
import { chatOf, entriesOf, scriptedCodex, sentParams, startRemoteCodex } from "../support/codex.ts";
import { writeFiles } from "../support/folders.ts";
import { writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

const PNG = Buffer.from(PIXEL.data, "base64");

test("each turn resends its settings, so changing them keeps the thread", async ({ start, witness }) => {
  const session = await start();
  witness.plan(shell("touch made"));
  const { threadId } = await say(session, "Write.");
  expect(existsSync(join(session.store.workspace, "made"))).toBe(false);

  await session.configure({
    sandbox: "workspace-write",
    approvalPolicy: "never",
    approvalsReviewer: "auto_review",
    serviceTier: "priority",
  });
  witness.plan(shell("touch made"));
  await say(session, "Write again.");
  expect([existsSync(join(session.store.workspace, "made")), witness.last.body.service_tier]).toEqual([
    true,
    "priority",
  ]);

  await session.configure({ serviceTier: undefined });
  expect((await say(session, "/model codex/gpt-5.6-sol", "On another model.")).threadId).toBe(threadId);
  expect(witness.last.body).toMatchObject({ model: "gpt-5.6-sol" });
  expect((await sentParams(session, "turn/start")).at(-1)).toMatchObject({
    model: "gpt-5.6-sol",
    approvalPolicy: "never",
    approvalsReviewer: "auto_review",
    sandboxPolicy: { type: "workspaceWrite" },
    serviceTier: null,
  });
});

test("tools are searchable unless direct-only, and a changed catalog gets a new thread with the history", async ({
  start,
  home,
  witness,
}) => {
  const session = await start();
  const { threadId } = await say(session, "Before the plugin.");
  const body = `for (const [name, catalogMode] of [["hidden_tide"], ["shown_tide", "direct-only"]])
    api.registerTool({ name, catalogMode, description: "Tides", execute: () => "high" });`;
  await session.configure({ pluginPaths: [writePlugin(home, body)] });
  witness.plan({
    items: [{ type: "tool_search_call", call_id: "s", execution: "client", arguments: { query: "tides" } }],
  });
  expect((await say(session, "After it.")).threadId).not.toBe(threadId);

  const named = (tools) =>
    tools
      .filter(({ type }) => type === "namespace")
      .map(({ name, tools: members }) => `${name}: ${members.map((tool) => tool.name).join(" ")}`);
  expect(named(witness.last.body.tools)).toEqual(["openclaw_direct: sessions_yield shown_tide"]);
  expect(named(witness.last.body.input.at(-1).tools)).toEqual(["openclaw: hidden_tide"]);
  expect(witness.last.texts("user")).toContain("Before the plugin.");
});

test("final text is delivered, or under message_tool stays private unless it is sent", async ({ start, witness }) => {
  const session = await start();
  witness.plan(ours("message", { action: "send", message: "On it." }), { text: "Done." });
  expect((await say(session, "Go.")).reply).toBe("Done.");
  expect(await chatOf(session)).toEqual(["message: On it.", "final: Done."]);

  await session.configure({ visibleReplies: "message_tool" });
  witness.plan({ text: "Only a thought." }, ours("message", { action: "send", message: "For you." }), {
    text: "For me.",
  });
  expect(await say(session, "Go.")).toMatchObject({ reply: "", privateText: "Only a thought." });
  expect(witness.last.texts("developer").at(-1)).toContain("Your final text is private");
  expect(await say(session, "Go.")).toMatchObject({ reply: "For you.", privateText: "For me." });
  expect(await chatOf(session)).toEqual(["message: For you.", "private: For me."]);
});

test("an attached image reaches the model, and a tool's is delivered with no text, but never a file from outside", async ({
  start,
  home,
  witness,
}) => {
  const body = `api.registerTool({ name: "draw", execute: () => ({ content: [${JSON.stringify(PIXEL)}] }) });`;
  const session = await start({ pluginPaths: [writePlugin(home, body)] });
  witness.plan(ours("draw"), { items: [] });
  await session.submit("Like this.", { images: [PIXEL] });
  expect(witness.requests[0].body.input.at(-1).content.map(({ type }) => type)).toContain("input_image");
  const [, request] = await session.query("requests", { rootId: session.runner.lastJob!.id });
  expect(JSON.parse((await session.query("span", { spanId: request!.id }))!.input).body).toEqual(witness.last.body);
  expect(await chatOf(session)).toEqual(["attachment: [image]", "media: [image]"]);
  expect((await session.store.mirror.messages()).map(({ content }: any) => content.at(-1).type)).toEqual([
    "image",
    "toolCall",
    "image",
  ]);

  const { workspace } = session.store;
  for (const dir of [home, workspace]) writeFileSync(join(dir, "chart.png"), PNG);
  symlinkSync(join(home, "chart.png"), join(workspace, "link.png"));
  writeFiles(workspace, { "notes.png": "Not an image." });
  const paths = ["chart.png", join(home, "chart.png"), "link.png", "notes.png"];
  witness.plan(...paths.map((media) => ours("message", { action: "send", media })), { items: [] });
  await say(session, "Send them.");
  expect(await chatOf(session)).toEqual(["message: [image]"]);
  expect(lastOutput(witness.last)).toContain("is not a PNG, JPEG, GIF or WebP image");
});

test("scripted: a native image's savedPath is delivered, from Codex's home only", async ({ start, home, witness }) => {
  const paths = [join(home, "codex", "made.png"), join(home, "elsewhere.png")];
  const down = `if (method === "turn/completed") for (const savedPath of ${JSON.stringify(paths)})
    tell({ method: "item/completed", params: { threadId: params.threadId, item: { type: "imageGeneration", id: savedPath, status: "completed", result: "", savedPath } } });`;
  writeFiles(home, { "codex/made.png": "" });
  for (const path of paths) writeFileSync(path, PNG);
  const session = await start({ codexCommand: scriptedCodex(home, { down }) });
  witness.plan({ items: [] });
  await say(session, "Draw.");
  const [{ chat }] = (await entriesOf(session)) as any;
  expect(chat).toHaveLength(1);
  expect(await session.query("chatImages", { spanId: chat[0].spanId })).toEqual([
    `data:image/png;base64,${PIXEL.data}`,
  ]);
});

test("a remote app-server takes a token, and runs turns, tools and audited compactions as a local one does", async ({
  start,
  home,
}) => {
  writeFiles(home, { token: "remote-pass-phrase" });
  const { codexUrl, traceRoot } = await startRemoteCodex(home, [
    "--ws-auth",
    "capability-token",
    "--ws-token-file",
    join(home, "token"),
  ]);
  const session = await start({ codexUrl, codexTraceRoot: traceRoot, modelSource: "offline" });
  expect((await say(session, "Without it.")).error).toContain(`The connection to ${codexUrl} failed`);

  vi.stubEnv("REMOTE_TOKEN", "remote-pass-phrase");
  await session.configure({ codexTokenEnv: "REMOTE_TOKEN" });
  await say(session, 'Call message {"action": "send", "message": "From afar."}');
  expect(await chatOf(session)).toContain("message: From afar.");
  const { spanId: rootId } = await session.submit("Captured.");
  expect(await session.query("inRequest", { rootId, texts: ["From afar."] })).toEqual({ found: [true] });
  await say(session, "/compact");
  expect((await session.query("compactions", undefined))[0]!.audits).toHaveLength(1);
});
