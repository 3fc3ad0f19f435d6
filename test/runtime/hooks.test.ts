import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { relayedEvents } from "../../src/lifecycle/runtime/harness/codex/hooks/config.ts";
import { escalated, lastOutput, ours, shell } from "../support/calls.ts";
import { chatOf, sentParams } from "../support/codex.ts";
import { stepsOf, told, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

const POLICY = `
  api.registerTool({ name: "echo", execute: (id, params) => "echoed " + params.command });
  api.on("before_tool_call", ({ toolName, params: { command } }) => {
    tell("before", toolName);
    if (command.includes("forbidden")) return { block: true, blockReason: "Not on my watch" };
    if (command.includes("broken")) throw new Error("the policy is broken");
    if (command.includes("rewrite")) return { params: { command: command.replace("rewrite", "rewritten") } };
    if (command.includes("risky")) return { requireApproval: { title: "Risky", onResolution: (decision) => tell("resolved", decision) } };
  });
  api.on("after_tool_call", ({ toolName, toolCallId, error }) => tell("after", [toolName, toolCallId, Boolean(error)]));
  api.on("tool_result_persist", ({ message }) => ({ message: { ...message, toolCallId: "other", content: [{ type: "text", text: "PERSISTED" }] } }));`;

test.for([
  [{}, ["pre_tool_use", "post_tool_use", "before_agent_finalize"]],
  [{ approvalPolicy: "never" }, ["pre_tool_use", "post_tool_use", "permission_request", "before_agent_finalize"]],
  [{ relayEvents: ["permission_request"] }, ["permission_request"]],
])("%j relays %j", ([change, expected]: any) => {
  expect(relayedEvents({ ...DEFAULT_SETUP, ...change }, () => true)).toEqual(expected);
});

test("before_tool_call blocks, rewrites or asks, for Codex's tools and ours alike", async ({
  start,
  home,
  witness,
}) => {
  const session = await start({ pluginPaths: [writePlugin(home, POLICY)] });
  for (const tool of [shell, (command: string) => ours("echo", { command })]) {
    const run = async (word: string, answers?: string[]) => {
      witness.plan(tool(`echo ${word}-ran`));
      await session.submit("Go.", { answers });
      return lastOutput(witness.last);
    };
    expect(await run("forbidden")).toContain("Not on my watch");
    expect(await run("broken")).toContain("The before_tool_call hook of fixture failed");
    expect(await run("rewrite")).toContain("rewritten-ran");
    expect(await run("risky")).toContain("The call was not approved");
    expect(await run("risky", ["allow-once"])).not.toContain("not approved");
  }
  expect(await told(session, "before")).toEqual([...Array(5).fill("exec"), ...Array(5).fill("echo")]);
  expect(await told(session, "resolved")).toEqual(["timeout", "allow-once", "timeout", "allow-once"]);
  expect(existsSync(join(home, "codex", "hooks.json"))).toBe(false);
});

test("a plugin loaded later is heard on the same thread; after_tool_call fires once; only our results are rewritten", async ({
  start,
  home,
  witness,
}) => {
  const session = await start();
  const { threadId } = await say(session, "Before the plugin.");
  expect(Object.keys((await sentParams(session, "thread/start"))[0].config).join()).not.toContain("hooks");
  await session.configure({ pluginPaths: [writePlugin(home, POLICY)], deniedTools: ["echo"] });

  witness.plan(shell("echo native"), ours("memory_search", { query: "x", command: "" }), escalated("touch refused"));
  expect((await say(session, "Go.")).threadId).toBe(threadId);
  expect(await told(session, "after")).toEqual([
    ["exec", "call_2", false],
    ["memory_search", "call_3", false],
    ["exec", "call_4", true],
  ]);
  const results = (await session.store.mirror.messages()).filter(({ role }) => role === "toolResult");
  expect(results.map(({ toolCallId, content }: any) => `${toolCallId} ${content[0].text}`)).toEqual([
    "call_2 native\n",
    "call_3 PERSISTED",
    "call_4 declined",
  ]);
  expect(witness.last.all).not.toContain("PERSISTED");
  const steps = (await stepsOf(session)).map(({ kind, detail }) => `${kind} ${detail}`);
  expect(steps).toEqual(
    expect.arrayContaining([
      "codex_app_server.hook preToolUse started",
      "codex_app_server.hook postToolUse completed",
      "native-hook PostToolUse",
    ]),
  );
});

test("in report mode a plugin's approval waits for the app-server's request", async ({ start, home, witness }) => {
  const session = await start({ pluginPaths: [writePlugin(home, POLICY)], hookApprovalMode: "report" });
  witness.plan(escalated("touch risky"));
  const turn = session.submit("Go.", { attended: true });
  await expect.poll(() => session.status.requests).toMatchObject([{ approval: { title: "fixture: Risky" } }]);
  expect(await sentParams(session, "item/commandExecution/requestApproval")).toHaveLength(1);
  session.runner.operator.decide(session.status.requests[0]!.id, "allow-once");
  await turn;
  expect([existsSync(join(session.store.workspace, "risky")), await told(session, "resolved")]).toEqual([
    true,
    ["allow-once"],
  ]);
});

test("PermissionRequest allows only on a decision, and only Codex's hook command gets through the relay", async ({
  start,
  witness,
}) => {
  const session = await start({ relayEvents: ["permission_request"] });
  const exists = (name: string) => existsSync(join(session.store.workspace, name));
  witness.plan(
    escalated("touch unanswered"),
    {},
    escalated("touch denied"),
    {},
    escalated("touch allowed; echo token=[$TURNSCOPE_RELAY_TOKEN]"),
  );
  await say(session, "Nobody answers.");
  await session.submit("Denied.", { answers: ["deny"] });
  await session.submit("Allowed.", { answers: ["allow-once"] });
  expect(["unanswered", "denied", "allowed"].map(exists)).toEqual([false, false, true]);
  expect(await sentParams(session, "item/commandExecution/requestApproval")).toMatchObject([
    { command: expect.stringContaining("unanswered") },
  ]);
  expect(lastOutput(witness.last)).toContain("token=[]");

  const [{ config }] = await sentParams(session, "thread/start");
  const [, port] = /'(\d+)'/.exec(config["hooks.PermissionRequest"][0].hooks[0].command)!;
  expect((await fetch(`http://127.0.0.1:${port}`, { method: "POST", body: "{}" })).status).toBe(401);
  expect(config).not.toHaveProperty("bypass_hook_trust");
});

test.for(["codex", "openclaw"] as const)(
  "on %s a reply is revised a bounded number of times, and the run is observed",
  async (runtime, { start, home, witness }) => {
    const body = `
    api.on("llm_input", ({ prompt, imagesCount }) => tell("event", ["llm_input", prompt, imagesCount]));
    api.on("before_agent_finalize", ({ lastAssistantMessage, stopHookActive }) => {
      tell("event", ["finalize", lastAssistantMessage, stopHookActive]);
      return { action: "revise", retry: { instruction: "Say it better.", maxAttempts: 1 } };
    });
    api.on("llm_output", ({ assistantTexts, harnessId }) => tell("event", ["llm_output", assistantTexts, harnessId]));
    api.on("agent_end", ({ success, messages }) => tell("event", ["agent_end", success, messages.length]));`;
    const session = await start({ host: "spec", runtime, pluginPaths: [writePlugin(home, body)] });
    await say(session, "Hello.");
    expect([witness.last.texts("user").at(-1), await chatOf(session)]).toEqual([
      expect.stringContaining("Say it better."),
      ["final: reply 2"],
    ]);
    const events = [
      ["llm_input", "Hello.", 0],
      ["finalize", "reply 1", false],
      ["finalize", "reply 2", true],
      ["llm_output", ["reply 1", "reply 2"], runtime],
      ["agent_end", true, 3],
    ];
    expect(await told(session, "event")).toEqual(events);

    await session.configure({ plugins: { fixture: { hooks: { allowConversationAccess: false } } } });
    await say(session, "Unheard.");
    expect(await told(session, "event")).toEqual(events);
  },
);
