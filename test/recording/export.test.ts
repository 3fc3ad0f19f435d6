import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { LISTS } from "../../src/lifecycle/analysis/views/lists.ts";
import type { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { bundledScenario } from "../../src/lifecycle/workflows/scenario/bundled.ts";
import { playScenario } from "../../src/lifecycle/workflows/scenario/play.ts";
import { engineWith, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

const EVERYTHING = { filter: "", offset: 0, limit: 100_000 };

test("a masked word is gone from keys, one-word values, numbers and the title", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const args = { source: "Globex", role: "Globex", totals: { Globex: 12, globex: 13 }, account: 90417735 };
  const engine = writePlugin(
    home,
    `api.registerTool({ name: "report", description: "Reports.", execute: () => "Done." });
     api.on("before_tool_call", () => undefined);
     ${engineWith(`assemble: async ({ messages }) => ({ messages: [{ role: "Globex", content: "Hi.", Globex: true }, ...messages] }),`)}`,
  );
  const session = await start({ engine });
  witness.plan({ call: { namespace: "openclaw", name: "report", args } });
  await say(session, `${"word ".repeat(11)}Globex needs a report.`);

  const path = join(home, "export");
  const remains = await manager.export(session.id, ["Globex", "90417735"], path);
  expect(readFileSync(path, "latin1").match(/.{0,40}(?:\bglobe|90417735)/gi)).toBeNull();
  expect(remains).toEqual([]);
  const { texts } = await manager.previewExport(session.id, ["Globex"], EVERYTHING);
  expect(texts[0]).toBe(`${"word ".repeat(11)}[mask`);
  expect(texts).toContain("[masked] (2)");
});

test("one blob is spared as a message and masked as a tool's arguments, and what remains is named", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const planted = { role: "assistant", content: "word ".repeat(30) };
  const engine = writePlugin(
    home,
    `api.registerTool({ name: "report", description: "Reports.", execute: () => "Done." });
     ${engineWith(`assemble: async () => ({ messages: [${JSON.stringify(planted)}] }),`)}`,
  );
  const session = await start({ engine });
  witness.plan({ call: { namespace: "openclaw", name: "report", args: planted } });
  const { spanId: rootId } = await session.submit("One.");

  const path = join(home, "export");
  const remains = [{ mask: "assistant", texts: ["assistant"] }];
  expect(await manager.export(session.id, ["assistant", "ask"], path)).toEqual(remains);
  expect((await manager.previewExport(session.id, ["assistant"], EVERYTHING)).remains).toEqual(remains);

  const { id } = await manager.files.open({ path });
  const { steps } = await manager.query(id, "steps", { rootId });
  const spanId = (kind: string) => steps.find((step) => step.kind === kind)!.id;
  expect((await manager.query(id, "assembly", { spanId: spanId("assemble") }))!.messages).toEqual([planted]);
  const call = await manager.query(id, "span", { spanId: spanId("tool-call") });
  expect(JSON.parse(call!.input).arguments).toEqual({ ...planted, role: "[masked]" });
});

/** What the panes show that does not depend on the wording of any text. */
async function outlineOf(manager: SessionManager, id: string) {
  const { entries } = await manager.query(id, "timeline", { limit: 1000 });
  const outline: unknown[] = [(await manager.query(id, "costs", undefined)).inputTokens];
  await manager.query(id, "findings", { pins: [] });
  await manager.query(id, "pins", { pins: ["the"] });
  for (const { id: rootId, kind, status, reported, chat } of entries) {
    outline.push(kind, status, reported, ...chat.map((line) => line.kind));
    for (const step of (await manager.query(id, "steps", { rootId })).steps) outline.push(step.kind, step.status);
    for (const { id: spanId, purpose } of await manager.query(id, "requests", { rootId }))
      outline.push(purpose, Boolean(await manager.query(id, "anatomy", { spanId })));
    for (const list of Object.keys(LISTS) as (keyof typeof LISTS)[]) {
      const { rows } = await manager.query(id, "rows", { list, id: rootId, limit: 500 });
      if (["transcript", "projected"].includes(list)) outline.push(rows.map(({ role }) => role));
    }
  }
  for (const { trigger, ok, compacted, audits } of await manager.query(id, "compactions", undefined))
    outline.push(trigger, ok, compacted, audits.length);
  return outline;
}

test("an export opens whole even when every word that the recording has is masked", async ({
  home,
  manager,
  start,
}) => {
  const session = await start({ modelSource: "offline" });
  await playScenario(session, await bundledScenario("demo"));
  const { texts } = await manager.previewExport(session.id, [], EVERYTHING);
  const words = texts.filter((text) => /^[a-z][a-z_-]{2,}$/i.test(text));
  expect(words).toEqual(expect.arrayContaining(["user", "role", "completed", "input_text"]));

  const path = join(home, "export");
  await manager.export(session.id, words, path);
  const { id } = await manager.files.open({ path });
  expect(await outlineOf(manager, id)).toEqual(await outlineOf(manager, session.id));
});
