import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { Preferences } from "../../src/lifecycle/app/preferences.ts";
import { fullTextOf } from "../../src/lifecycle/domain/engine/messages.ts";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { recorderStatusIn } from "../../src/lifecycle/formats/watch/recorder-status.ts";
import type { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { readSupervision } from "../../src/lifecycle/runtime/session/supervision-settings.ts";
import { KeptEvaluations } from "../../src/lifecycle/workflows/evaluate/kept.ts";
import { recordMiss } from "../../src/lifecycle/workflows/evaluate/miss-recording.ts";
import { windowQueries } from "../../src/preload/calls/analysis.ts";
import { turnscope } from "../support/cli.ts";
import { inThisThread } from "../support/evaluations.ts";
import { readEveryPane } from "../support/panes.ts";
import { RELEASES } from "../support/releases.ts";
import { say, test } from "../support/sessions.ts";

const readJson = (file: string) => JSON.parse(readFileSync(file, "utf8"));

async function expectPanesToShow(manager: SessionManager, id: string, stored) {
  const { turns, unfinished = [], audits = [], pins, images = [], partialRequests } = stored;
  const panes = await readEveryPane(manager, id, Object.keys(pins ?? {}));
  const mayBeEmpty = ["fault", "chatImages", "pins"];
  if (audits.length === 0) mayBeEmpty.push("compactions", "facts", "compactionEffect");
  if (turns.length === 1) mayBeEmpty.push("requestChange");
  if (partialRequests) {
    mayBeEmpty.push("requestChange", "anatomy", "findings", "evidence");
    expect(panes.evidence ?? [], "a part of a request does not show what the model held").toEqual([]);
    expect(panes.requests).toMatchObject(partialRequests.map((items) => ({ partial: true, items })));
    expect(await manager.query(id, "findings", { pins: Object.keys(pins) })).toEqual([]);
  }
  expect(Object.keys(windowQueries).filter((name) => !panes[name]?.length && !mayBeEmpty.includes(name))).toEqual([]);

  expect(panes.timeline[0].entries.filter(({ kind }) => kind === "turn")).toMatchObject([
    ...turns.map(([text, reply, status = "completed"]) => ({
      status,
      text: expect.stringContaining(text),
      ...(reply && { reply: expect.stringContaining(reply) }),
    })),
    ...unfinished.map((text) => ({ status: "failed", text, error: "Turnscope stopped before this ended" })),
  ]);
  expect(panes.compactions.flatMap((compaction) => compaction.audits)).toMatchObject(audits);
  expect(panes.chatImages).toEqual(images);
  expect(await manager.query(id, "search", { text: turns[0][0], limit: 1 })).toMatchObject([{ turn: 1, role: "user" }]);
  if (!pins) return;
  const states = panes.pins.map((pin) => [pin.text, pin.turns.map(({ state }) => state)]);
  expect(Object.fromEntries(states)).toEqual(pins);
}

describe.for(RELEASES)("what $name stored", ({ expected, restore }) => {
  const sessions = Object.entries<any>(expected.sessions).map(([about, stored]) => ({ about, ...stored }));

  test("its settings are read, and its sessions listed", ({ home, manager }) => {
    const { settings, supervision } = restore(home);
    expect(Preferences.read(home).values).toMatchObject(settings);
    expect(readSupervision(home)).toMatchObject(supervision);
    const titles = (listed) => Object.fromEntries(listed.map(({ id, title }) => [id, title]));
    const compared = expected.comparison?.runs.map(({ sessionId }) => sessionId) ?? [];
    expect(titles(manager.list().filter(({ id }) => !compared.includes(id)))).toEqual(titles(sessions));
  });

  test.for(sessions)(
    "a session opens, fills every pane and goes on: $about",
    async (stored, { home, manager, witness }) => {
      const { id, unfinished = [], diagnostics = [], resumesWith, goesOnWith, goesOnWithout = [] } = stored;
      restore(home);
      // Twice, since what the first opening recovers must not be recovered again.
      await manager.open(id);
      await manager.closeSession(id);
      const session = await manager.open(id);
      expect(session.store.setup.host).toBe(stored.host ?? "spec");
      await expectPanesToShow(manager, id, stored);
      if (stored.pins) expect(session.status.pins).toEqual(Object.keys(stored.pins));
      const mirrored = (await session.store.mirror.messages()).map(fullTextOf);
      expect(mirrored.filter((text) => unfinished.includes(text))).toEqual(unfinished);
      expect(await session.store.inbox.messages()).toEqual([]);
      const bundles = globSync(join(session.store.dir, "diagnostics", "*.json")).map(readJson);
      expect(bundles.map(({ timeline }) => timeline.at(-1).text)).toEqual(diagnostics);

      if (resumesWith) {
        const { threadId } = manager.list().find((listed) => listed.id === id)!;
        const { spanId: rootId, result } = await session.submit("Are you there?");
        expect(result).toMatchObject({ status: "completed", threadId });
        expect(await session.query("inRequest", { rootId, texts: resumesWith })).toEqual({
          found: resumesWith.map(() => true),
        });
      }

      await session.configure({ modelSource: "endpoint", baseUrl: witness.baseUrl });
      expect(await say(session, "Go on.")).toMatchObject({ status: "completed", reply: "reply 1" });
      for (const text of [...goesOnWith, "Go on."]) expect(witness.last.all).toContain(text);
      for (const text of goesOnWithout) expect(witness.last.all).not.toContain(text);
      for (const text of unfinished) expect(witness.last.all.split(text)).toHaveLength(2);
    },
  );

  test.for(sessions.filter(({ audits }) => audits?.some(({ backend }) => backend === "engine")))(
    "a summary is found also if the host has changed first: $about",
    async ({ id, goesOnWith, goesOnWithout }, { home, manager, witness }) => {
      restore(home);
      const session = await manager.open(id);
      const other = session.store.host === "spec" ? "openclaw" : "spec";
      await session.configure({ host: other, runtime: "openclaw", modelSource: "endpoint", baseUrl: witness.baseUrl });
      await say(session, "Go on.");
      expect(witness.last.all).toContain(goesOnWith[0]);
      expect(witness.last.all).not.toContain(goesOnWithout[0]);
    },
  );

  test("its export opens, masked, and can be gone on from", async ({ home, manager, witness }) => {
    restore(home);
    const { title, turns, pins, audits } = expected.sessions[expected.export.of];
    const path = join(home, "recording.turnscope");
    const file = await manager.files.open({ path });
    expect(file).toMatchObject({ title, pins: Object.keys(pins) });
    await expectPanesToShow(manager, file.id, { turns, pins, audits });

    const setup = { ...DEFAULT_SETUP, modelSource: "endpoint", baseUrl: witness.baseUrl } as const;
    await say(await manager.start({ setup }, path), "Go on.");
    for (const text of [...turns.flat(), "[masked]"]) expect(witness.last.all).toContain(text);
    expect(witness.last.all).not.toContain(expected.export.masked);
  });

  test("its saved scenario repeats the session", async ({ home }) => {
    restore(home);
    const { status, json } = await turnscope(home, ["run", "scenario.json5", "--json"]);
    expect(status).toBe(0);
    const { turns, pins } = expected.sessions[expected.scenario.of];
    expect(json.turns.map(({ reply }) => reply)).toEqual(turns.map(([, reply]) => reply));
    const saved = (id) => readJson(join(home, "sessions", id, "session.json"));
    const { engine, plugins } = saved(expected.sessions[expected.scenario.of].id).setup;
    expect(saved(json.sessionId)).toMatchObject({ pins: Object.keys(pins), setup: { engine, plugins } });
  });
});

const having = (part: string) => RELEASES.filter(({ expected }) => part in expected);

test.for(having("baseline"))("the baseline of $name still excuses its failures", async (release, { home }) => {
  const { args } = release.restore(home).baseline;
  const { status, json } = await turnscope(home, [...args, "--baseline", "baseline.json", "--json"]);
  expect({ status, ...json }).toMatchObject({ status: 0, fixed: [], cases: [{ status: "known" }] });
});

test.for(having("evaluation"))("the evaluation of $name opens, down to a miss", async (release, { home, manager }) => {
  const { id, runs } = release.restore(home).evaluation;
  expect(new KeptEvaluations(home).read(id)).toMatchObject({ runs });
  const [stored] = globSync(join(home, "evaluations", id, "*.turnscope"));
  const lostIn = async (path: string) =>
    manager.query((await manager.files.open({ path })).id, "trace", { text: runs[0].misses[0].fact });
  expect((await lostIn(stored)).first).toMatchObject({ turn: 1 });
  const { file } = (await recordMiss({ id, run: 0, miss: 0 }, { home, ...inThisThread }))!;
  expect((await lostIn(file.path)).first).toMatchObject({ turn: 1 });
});

test.for(having("evaluation"))("the summaries of $name are not paid for again", async (release, { home }) => {
  const { args, runs } = release.restore(home).evaluation;
  const { status, json } = await turnscope(home, [...args, "--baseline", "evaluation.json", "--json"]);
  expect({ status, ...json }).toMatchObject({ status: 0, spent: { calls: 0 }, runs, regressions: [] });
});

test.for(having("gateway"))("what the recorder of $name wrote is read", async (release, { home, manager }) => {
  const { session, summary, status } = release.restore(home).gateway;
  const path = join(home, "gateway");
  expect(recorderStatusIn(path)).toMatchObject(status);
  const { json } = await turnscope(home, ["watch", path, "--once", "--json"]);
  expect(json.sessions).toMatchObject([{ ...session, warnings: [] }]);
  const [compaction] = await manager.query((await manager.files.open({ path })).id, "compactions", undefined);
  expect(compaction.audits).toMatchObject([{ backend: "engine", summary }]);
});
