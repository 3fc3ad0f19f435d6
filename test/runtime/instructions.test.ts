import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { findingsIn } from "../../src/lifecycle/workflows/scenario/expectations.ts";
import { lastOutput, ours } from "../support/calls.ts";
import { sentParams } from "../support/codex.ts";
import { writeFiles } from "../support/folders.ts";
import { engineWith, told, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";
import { CODEX_VERSIONS } from "../support/versions.ts";

const count = (text: string, wanted: string) => text.split(wanted).length - 1;
const developer = (request) => request.texts("developer").join("\n");
const newest = (request, tag: string) => request.texts("developer").findLast((text) => text.includes(`<${tag}>`)) ?? "";

test.for(["gpt-5.5", "gpt-6.2-sol"])(
  "%s gets the current addition on every turn",
  async (model, { start, manager, home, witness }) => {
    const file = join(home, "addition.txt");
    const body = engineWith(
      `assemble: async ({ messages }) => ({ messages, estimatedTokens: 0, systemPromptAddition: readFileSync(${JSON.stringify(file)}, "utf8") })`,
    );
    const engine = writePlugin(home, body, { imports: 'import { readFileSync } from "node:fs";' });
    let session = await start({ engine, model, codexConfig: { model_auto_compact_token_limit: 50_000 } });
    const current = () => newest(witness.last, "openclaw_context_engine");

    writeFileSync(file, "ALPHA <b>");
    const { threadId } = await say(session, "One.", "Unchanged.");
    expect(count(developer(witness.last), "ALPHA <b>")).toBe(1);

    writeFileSync(file, "BETA");
    await say(session, "Changed.");
    expect(current()).toMatch(/replaces every earlier block.*BETA/s);

    await manager.closeSession(session.id);
    session = await manager.open(session.id);
    await say(session, "Restarted.");
    expect(count(developer(witness.last), "BETA")).toBe(1);

    witness.plan({}, { inputTokens: 60_000 });
    await say(session, "/compact", "After a manual compaction.");
    expect(count(developer(witness.last), "BETA")).toBe(1);
    await say(session, "After an automatic one.");
    expect([witness.requests.at(-2).kind, count(developer(witness.last), "BETA")]).toEqual(["compaction", 1]);

    const long = Array.from({ length: 3000 }, (_unused, line) => `規則 ${line} を守ること。`);
    writeFileSync(file, long.join("\n"));
    await say(session, "Longer than Codex takes in one piece.");
    expect(long.filter((line) => !developer(witness.last).includes(line))).toEqual([]);

    writeFileSync(file, "");
    expect((await say(session, "Withdrawn.")).threadId).toBe(threadId);
    expect(current()).toContain("are withdrawn");
  },
);

test.for(CODEX_VERSIONS.flatMap((codex) => ["gpt-5.5", "gpt-6-astra"].map((model) => ({ ...codex, model }))))(
  "on Codex $version, $model keeps long instructions and the runtime's through restarts, reloads and compactions",
  async ({ codexCommand, model }, { start, manager, home, witness }) => {
    const addition = Array.from({ length: 500 }, (_unused, line) => `Rule ${line} must hold.`);
    const body = engineWith(
      `assemble: async ({ messages }) => ({ messages, estimatedTokens: 0, systemPromptAddition: ${JSON.stringify(addition.join("\n"))} })`,
    );
    let session = await start({ engine: writePlugin(home, body), model, codexCommand });
    const expectAll = () => {
      const wanted = ["You are running inside OpenClaw", ...addition];
      expect(wanted.filter((text) => count(developer(witness.last), text) !== 1)).toEqual([]);
    };
    const { threadId } = await say(session, "One.", "Two.");
    expectAll();
    await say(session, "/compact", "/compact", "Three.");
    expectAll();

    await manager.closeSession(session.id);
    session = await manager.open(session.id);
    await say(session, "Restarted.", "/compact", "Five.");
    expectAll();

    // A plugin's new hook changes the thread's config, which has Codex load the thread again.
    const hooked = writePlugin(home, `${body} api.on("before_tool_call", () => {});`, { name: "hooked" });
    expect(await say(session, `/engine ${hooked}`, "Six.", "/compact", "Seven.")).toMatchObject({ threadId });
    expectAll();
    expect((await findingsIn(session)).filter(({ rule }) => rule === "instruction-not-delivered")).toEqual([]);
  },
);

const WORKSPACE = {
  "AGENTS.md": "PROJECT-DOC",
  "soul.md": "\uFEFFSOUL-TEXT\r\n",
  "MEMORY.md": "The cat is called Miso.\nThe dog is called Taro.",
  "memory/2026.md": "猫の誕生日は五月です。",
  "BOOTSTRAP.md": "BOOTSTRAP-TEXT",
  "HEARTBEAT.md": "# Checks\n- HEARTBEAT-TASK",
  "skills/tides/SKILL.md": "---\r\nname: tides\r\ndescription: >\r\n  Reads tide tables.\r\n---\r\nSKILL-BODY",
  "skills/broken/SKILL.md": "No front matter.",
};

test.for([
  ["gpt-5.5", "collaboration_mode", "collaboration_mode"],
  ["gpt-6.2-sol", "openclaw_skills", "openclaw_heartbeat"],
])(
  "%s gets the workspace, and heartbeat guidance for one turn",
  async ([model, skillsTag, heartbeatTag], { start, home, witness }) => {
    const workspace = writeFiles(join(home, "workspace"), WORKSPACE);
    const engine = writePlugin(
      home,
      engineWith(`afterTurn: async ({ isHeartbeat }) => tell("heartbeat", isHeartbeat ?? false)`),
    );
    const session = await start({ workspace, model, engine });
    const { spanId: id, result } = await session.submit("Hello.");
    expect(newest(witness.last, "openclaw_workspace_profile")).toContain("## soul.md\nSOUL-TEXT<");
    expect(newest(witness.last, skillsTag!)).toContain("- tides: Reads tide tables.");
    expect(developer(witness.last)).toContain("- MEMORY.md");
    expect(witness.last.all).toContain("PROJECT-DOC");
    expect(witness.last.all).not.toMatch(/Miso|BOOTSTRAP-TEXT|SKILL-BODY|HEARTBEAT/);
    const { rows } = await session.query("rows", { list: "instructions", id, limit: 50 });
    expect(rows.slice(0, 4).map(({ role, mark }) => `${role} ${mark}`)).toEqual(
      ["OpenClaw runtime", "workspace profile", "skills catalog", "memory pointer"].map((role) => `${role} delivered`),
    );
    expect((await sentParams(session, "thread/start"))[0].personality).toBe("none");

    witness.plan({ text: "HEARTBEAT_OK" });
    expect(await say(session, "/heartbeat")).toMatchObject({
      heartbeat: "silent",
      reply: "",
      threadId: (result as any).threadId,
    });
    expect(newest(witness.last, heartbeatTag!)).toContain(`Read ${join(workspace, "HEARTBEAT.md")}`);
    expect(witness.last.all).not.toContain("HEARTBEAT-TASK");

    writeFiles(workspace, { "HEARTBEAT.md": "# Checks\n\n- [ ]\n" });
    witness.plan(ours("heartbeat_respond", { outcome: "needs_attention", notify: true, summary: "The disk is full." }));
    expect(await say(session, "/heartbeat")).toMatchObject({ heartbeat: "notified", reply: "The disk is full." });
    expect(newest(witness.last, heartbeatTag!)).not.toContain("HEARTBEAT.md");

    witness.plan(ours("heartbeat_respond", { outcome: "done", notify: true, summary: "Out of turn." }));
    await say(session, "An ordinary turn.");
    expect(newest(witness.last, heartbeatTag!)).not.toContain("This turn is a heartbeat");
    expect(lastOutput(witness.last)).toBe("This turn is not a heartbeat");
    expect(await told(session, "heartbeat")).toEqual([false, true, true, false]);
  },
);

test("memory is searched with tools or, without them, put in the input; a lightweight run has none of it", async ({
  start,
  home,
  witness,
}) => {
  const session = await start({ workspace: writeFiles(join(home, "workspace"), WORKSPACE) });
  const use = async (name: string, args: object) => (
    witness.plan(ours(name, args)),
    await say(session, "Go."),
    lastOutput(witness.last)
  );
  expect(JSON.parse(await use("memory_search", { query: "dog called" })).results[0]).toMatchObject({
    path: "MEMORY.md",
    line: 2,
  });
  expect(await use("memory_search", { query: "猫の誕生日" })).toContain("五月");
  expect(await use("memory_get", { path: "memory.md", from: 1, lines: 1 })).toBe("The cat is called Miso.");
  expect(await use("memory_get", { path: "../settings.json" })).toContain("is not one of the memory files");

  await session.configure({ deniedTools: ["memory_search", "Memory_Get"] });
  await say(session, "Without the tools.");
  expect(witness.last.texts("user").at(-1)).toMatch(/^<workspace_files>.*BOOTSTRAP-TEXT.*Taro.*Without the tools\.$/s);
  expect(witness.last.texts("user")).toContain("Go.");
  expect((await session.store.mirror.messages()).at(-2)!.content).toBe("Without the tools.");

  await session.configure({ lightweight: true });
  await say(session, "/new", "Lightly.");
  expect(witness.last.all).not.toMatch(/PROJECT-DOC|SOUL-TEXT|tides|Miso/);
});
