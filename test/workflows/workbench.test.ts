import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Previews } from "../../src/lifecycle/app/previews.ts";
import { replay, replayDiffs } from "../../src/lifecycle/workflows/replay/replay.ts";
import { scenarioTextOf } from "../../src/lifecycle/workflows/scenario/from-session.ts";
import { playScenario } from "../../src/lifecycle/workflows/scenario/play.ts";
import { readScenario } from "../../src/lifecycle/workflows/scenario/scenario.ts";
import { writeFiles } from "../support/folders.ts";
import { engineWith, writePlugin } from "../support/plugins.ts";
import { preview } from "../support/preview.ts";
import { say, test } from "../support/sessions.ts";

/** Counts its assemblies in its state folder, keeps a summary that the model wrote, and has a tool with a side effect. */
const statefulPlugin = (home: string) =>
  writePlugin(
    home,
    `const file = process.env.OPENCLAW_STATE_DIR + "/state.json";
     const update = (change) => {
       const state = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file)) : { count: 0 };
       change(state);
       fs.writeFileSync(file, JSON.stringify(state));
       return state;
     };
     api.registerTool({ name: "launch", description: "Launches.", execute() {
       fs.appendFileSync(${JSON.stringify(join(home, "launches"))}, "x");
       return "launched";
     } });
     ${engineWith(`
       info: { ownsCompaction: true },
       async assemble({ messages }) {
         const { count, summary } = update((state) => state.count++);
         return { messages, systemPromptAddition: [api.pluginConfig.label, count, summary].join(" ") };
       },
       async compact({ runtimeContext }) {
         const { text } = await runtimeContext.llm.complete({ messages: [{ role: "user", content: "Summarize." }] });
         update((state) => (state.summary = text));
         return { ok: true, compacted: true };
       },`)}`,
    { imports: `import fs from "node:fs";` },
  );
const labelled = (label: string) => ({ fixture: { config: { label } } });

test("the debugger holds after a step, steps on, and an abort sends nothing", async ({ start, witness }) => {
  const session = await start({ engine: "sliding-window" });
  const { stepper } = session.runner;
  stepper.breakpoints = new Set(["assemble"]);
  const turn = say(session, "One.");
  await expect.poll(() => stepper.pause).toMatchObject({ kind: "assemble", editable: true });
  stepper.resume("step");
  await expect.poll(() => stepper.pause?.kind).toBe("project");
  expect(() => stepper.resume("continue", { messages: [] }, -1)).toThrow("the edit was not applied");
  expect(() => stepper.resume("continue", { messages: [] })).toThrow("Only a turn's assembly can be edited");
  session.stop();
  expect((await turn).status).toBe("interrupted");
  expect(witness.requests).toEqual([]);
});

test("edited messages reach the model under legacy and within an epoch, for that turn alone", async ({
  home,
  start,
  witness,
}) => {
  const bootstrapping = writePlugin(
    home,
    engineWith(
      `assemble: async ({ messages }) => ({ messages, contextProjection: { mode: "thread_bootstrap", epoch: "1" } }),`,
    ),
  );
  const session = await start();
  const { stepper } = session.runner;
  async function sendEdited(content: string) {
    stepper.breakpoints = new Set(["assemble"]);
    const turn = say(session, "Edited turn.");
    await expect.poll(() => stepper.pause?.kind).toBe("assemble");
    stepper.breakpoints = new Set();
    stepper.resume("continue", { messages: [{ role: "user", content }] });
    await turn;
    expect(witness.last.texts("user").at(-1)).toContain(`[user]\n${content}\n`);
  }

  await sendEdited("Planted under legacy.");
  await say(session, `/engine ${bootstrapping}`, "The epoch begins.");
  await sendEdited("Planted in the epoch.");
  await say(session, "Afterwards.");
  expect(witness.last.all).not.toContain("Planted");
  const { entries } = await session.query("timeline", { limit: 10 });
  expect(entries.filter(({ edited }) => edited).map(({ turn }) => turn)).toEqual([1, 3]);
});

test("a preview predicts the next prompt on a copy of the engine's state, and sends nothing", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const session = await start({ engine: statefulPlugin(home), plugins: labelled("Count") });
  await say(session, "One.");
  const { sessionId, rootId } = await preview(manager, session, "A draft.");
  expect(witness.requests).toHaveLength(1);
  expect(await manager.query(sessionId, "turnText", { turn: 1, of: "assembly" })).toContain("Count 2");
  const predicted = await manager.query(sessionId, "row", { list: "projected", id: rootId, index: 0 });

  await say(session, "A draft.");
  expect(witness.last.texts("user").at(-1)).toBe(predicted!.text);
  expect(witness.last.all.match(/Count \d/g)).toEqual(["Count 1", "Count 2"]);
  const command = { sessionId: session.id, change: {}, prompt: "/compact" };
  await expect(new Previews(manager).of(command)).rejects.toThrow("nothing to preview");
});

test("a replay asks no model, reruns no tool, leaves the original alone, and differs only where the set-up does", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const session = await start({ engine: statefulPlugin(home), plugins: labelled("Before") });
  witness.plan({ call: { namespace: "openclaw", name: "launch", args: {} } }, {}, { text: "the model's summary" });
  await say(session, "Launch it.", "/compact", "Two.", "The last.");
  const requestCount = witness.requests.length;
  const filesOfOriginal = () =>
    readdirSync(session.store.dir, { recursive: true, encoding: "utf8" })
      .filter((name) => /\.jsonl?$/.test(name) && !name.startsWith("inbox"))
      .map((name) => readFileSync(join(session.store.dir, name), "utf8"));
  const untouched = filesOfOriginal();

  const same = await replay(manager, session, 3);
  await same.done;
  expect((await replayDiffs(manager, same.branch)).map(({ diff }) => diff?.lines)).toEqual([[], [], []]);
  expect(await same.branch.store.mirror.messages()).toEqual(await session.store.mirror.messages());

  const changed = await replay(manager, session, 2, { plugins: labelled("After") });
  await changed.done;
  const [, second, ...later] = await replayDiffs(manager, changed.branch);
  expect(second!.diff!.lines.filter((line) => /^[+-]/.test(line))).toEqual([
    "-Before 3 the model's summary",
    "+After 3 the model's summary",
  ]);
  expect(later).toEqual([]);
  expect(witness.requests).toHaveLength(requestCount);
  expect(readFileSync(join(home, "launches"), "utf8")).toBe("x");
  expect(filesOfOriginal()).toEqual(untouched);

  await say(changed.branch, "On the branch.");
  expect(witness.last.all).toContain("Two.");
  expect(witness.last.all).not.toContain("The last.");
  await expect(replay(manager, session, 9)).rejects.toThrow("no turn 9");
});

test("a saved scenario repeats the session, with its settings and files and without its credentials", async ({
  home,
  start,
  witness,
}) => {
  const plugins = { fixture: { config: { label: "Saved", apiKey: "plain words" } } };
  const session = await start({ engine: statefulPlugin(home), plugins, projection: "structured" });
  writeFiles(session.store.workspace, { "docs/plan.txt": "The plan." });
  await say(session, "One.", "/pin One.", "/engine sliding-window", "Two.");
  const original = witness.requests.splice(0);

  const text = await scenarioTextOf(session);
  expect(text).not.toContain("plain words");
  writeFileSync(join(home, "saved.json5"), text);
  await expect(start((await readScenario(join(home, "saved.json5"))).setup)).rejects.toThrow(
    "where a secret was left out: config.apiKey",
  );
  writeFileSync(join(home, "saved.json5"), text.replace('"[credential]"', '"other words"'));
  const scenario = await readScenario(join(home, "saved.json5"));
  const again = await start(scenario.setup);
  expect((await playScenario(again, scenario)).flatMap(({ failures }) => failures)).toEqual([]);

  const spoken = ({ texts }) => texts("user").filter((each) => !each.startsWith("<"));
  expect(witness.requests.map(spoken)).toEqual(original.map(spoken));
  expect(witness.requests[0].all).toContain("Saved 1");
  expect(again.store.setup.engine).toBe("sliding-window");
  expect(again.store.state.pins).toEqual(["One."]);
  expect(readFileSync(join(again.store.workspace, "docs/plan.txt"), "utf8")).toBe("The plan.");
});
