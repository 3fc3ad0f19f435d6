import { globSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { compare } from "../../src/lifecycle/workflows/compare/compare.ts";
import { REAL_FIGURES } from "../../src/report/evaluation/real-figures.ts";
import { describePin } from "../../src/report/pins.ts";
import { compactingRemotely } from "../support/remote-compaction.ts";
import { say, test } from "../support/sessions.ts";

test("pins and facts say what a compaction lost, and which step lost it", async ({ start, witness }) => {
  const session = await start();
  await session.setPins(["ops/42", "db-replica-7", "OPS-1187", "never said"]);
  witness.plan(
    {
      text: "Watch db-replica-7 for OPS-1187. Run `make drain` from tools/drain.sh on port 8443, see https://wiki.test/drain now.",
    },
    { text: "The ticket is OPS-1187." },
  );
  await say(session, "The key is in ops/42.", "/compact", "Go on.");
  expect(witness.last.all).not.toContain("db-replica-7");

  const trails = await session.query("pins", { pins: session.store.state.pins });
  expect(trails.map(({ turns }) => turns.at(-1))).toMatchObject([
    { state: "present", keptBy: ["thread"] },
    { state: "gone", goneSince: "Codex's compaction after turn 1" },
    { state: "summary", keptBy: ["native-summary"] },
    { state: "not-yet-said" },
  ]);

  const [compaction] = await session.query("compactions", undefined);
  const { turn, kinds } = await session.query("facts", { spanId: compaction!.audits[0]!.spanId });
  expect(turn).toBe(2);
  expect(kinds).toMatchObject([
    { kind: "URLs", lost: ["https://wiki.test/drain"] },
    { kind: "file paths", before: 2, inRequest: 1, lost: ["tools/drain.sh"] },
    { kind: "commands", lost: ["make drain"] },
    { kind: "identifiers", before: 1, inRequest: 1, lost: [] },
    { kind: "numbers", lost: ["8443"] },
  ]);
});

describe("until the next request", () => {
  const PINS = ["ops/42", "db-replica-7", "OPS-1187", "never said"];
  const latest = async (session) => (await session.query("pins", { pins: PINS })).map(({ turns }) => turns.at(-1));
  const statesOf = async (session) => (await latest(session)).map(({ state }) => state);

  test.for([
    ["legacy", "auto", "codex", ["present", "gone", "summary"]],
    ["sliding-window", "per-turn", "codex", ["present", "present", "present"]],
    // The engine drops all three, and Codex's thread keeps the prompts, with the projections in them.
    ["summarizing", "per-turn", "codex", ["present", "present", "present"]],
    ["summarizing", "structured", "codex", ["gone", "gone", "summary"]],
    ["summarizing", "thread-bootstrap", "codex", ["gone", "gone", "summary"]],
    ["legacy", "auto", "openclaw", ["gone", "gone", "summary"]],
  ])("pins foresee it after /compact: %s, %s, on %s", async (row: any, { start, witness }) => {
    const [engine, projection, runtime, states] = row;
    const session = await start({ engine, projection, runtime });
    const summary = { text: "The ticket is OPS-1187." };
    witness.plan({ text: "Watch db-replica-7 for OPS-1187." }, {}, summary, summary);
    await say(session, "The key is in ops/42.", "Go on.", "/compact");
    const inferred = await latest(session);
    expect(inferred.map(({ state }) => state)).toEqual([...states, "not-yet-said"]);
    expect(describePin(inferred[1])).toContain("inferred from the compaction's audit");

    witness.forgetPlans();
    await say(session, "And now?");
    const verdict = ({ state, goneSince }) => [state, goneSince];
    expect((await latest(session)).map(verdict)).toEqual(inferred.map(verdict));
    expect(PINS.map((pin) => witness.last.all.includes(pin))).toEqual([...states.map((s) => s !== "gone"), false]);
    expect(describePin((await latest(session))[1])).not.toContain("inferred");
  });

  test("a pin is unknown behind an encrypted summary, and gone after /new", async ({ start, witness }) => {
    const session = await start(compactingRemotely(witness));
    witness.plan({ text: "Watch db-replica-7." });
    await say(session, "The key is in ops/42.", "Go on.", "/compact");
    expect(await statesOf(session)).toEqual(["present", "unknown", "not-yet-said", "not-yet-said"]);
    await say(session, "/new");
    expect(await statesOf(session)).toEqual(["gone", "gone", "not-yet-said", "not-yet-said"]);
    expect(await session.query("findings", { pins: PINS })).toEqual([]);
    await say(session, "Hello.");
    expect((await latest(session))[0]).toMatchObject({ turn: 3, state: "gone", goneSince: "/new after turn 2" });
  });
});

test("what a layer lost stays listed when the next request has it from the other", async ({ start, witness }) => {
  const session = await start({ engine: "summarizing" });
  await say(session, "Run tools/drain.sh.", "Go on.", "/compact", "And now?");
  expect(witness.last.all).toContain("tools/drain.sh");
  const [compaction] = await session.query("compactions", undefined);
  expect((await session.query("facts", { spanId: compaction!.audits[0]!.spanId })).kinds).toMatchObject([
    { kind: "file paths", inLayer: 0, inRequest: 1, lost: [] },
  ]);
});

test("a comparison that ends in /compact does not count what that dropped as having survived", async ({ manager }) => {
  const steps = [
    { say: "Where is the key?", model: [{ text: "It is in ops/42." }] },
    { say: "Go on." },
    { say: "/compact", model: [{ text: "Nothing." }] },
  ];
  const scenario = { title: "Ends in /compact", setup: {}, files: {}, pins: ["ops/42"], steps };
  const contenders = ["sliding-window", "legacy"].map((engine) => ({ setup: { ...DEFAULT_SETUP, engine } }));
  const { runs } = await compare(manager, scenario, contenders);
  expect(runs.map((run) => REAL_FIGURES.find(({ label }) => label.startsWith("Pinned"))!.of(run))).toEqual([
    "1 of 1",
    "0 of 1",
  ]);
  expect(describePin(runs[1]!.pins[0])).toContain("inferred from the compaction's audit");
});

test("a file's last compaction counts, unless the thread that it is paired with may still hold the text", async ({
  start,
  manager,
  home,
}) => {
  const live = await start();
  await say(live, "The key is in ops/42.");
  const { mirror } = live.store;
  await mirror.append([{ type: "compaction", timestamp: new Date().toISOString(), summary: "Nothing." }]);
  const latest = async (pairedWith?: string) => {
    const { id } = await manager.files.open({ path: mirror.file, pairedWith });
    await expect.poll(() => manager.files.get(id)?.progress).toBeUndefined();
    return describePin((await manager.query(id, "pins", { pins: ["ops/42"] }))[0]!.turns.at(-1));
  };
  expect(await latest()).toMatch(/^Gone since the compaction after turn 1 \(inferred from the file/);
  expect(await latest(globSync(join(home, "codex", "sessions", "**", "*.jsonl"))[0])).toMatch(
    /^Unknown\. The next request will tell/,
  );
});
