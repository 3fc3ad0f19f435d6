import fc from "fast-check";
import { describe, expect } from "vitest";
import { trace } from "../../src/lifecycle/app/commands/trace.ts";
import { assistant, counted, item, rollout, said, session, task, user, write } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { sketch } from "../support/sketch.ts";
import { inPair, inRollout, inSession } from "../support/story-files.ts";
import { times } from "../support/story.ts";

const story = ({ events }) => events.map(({ turn, lastTurn, state }) => `${turn}-${lastTurn} ${state}`);
const log = (fact: string, lines = 100) => `${"a line of the log, with nothing in it\n".repeat(lines)}${fact}`;
const traced = async (home: string, text: string, records: unknown[]) =>
  trace(text, write(home, "file.jsonl", records), {}, { home });

test("the map, the pins and the trace agree, for any source and any text", () => {
  const FACTS = ["ops/1", "ops/12", "ops/2", "two words"];
  const words = fc.subarray(FACTS).map((facts) => `About ${facts.join(" and ")}.`);
  const compaction = fc.record({ summary: words, keeps: fc.integer({ min: 0, max: 1 }) });
  const exchange = fc.record({
    say: words,
    reply: words,
    work: fc.array(fc.record({ run: fc.constant("cat"), gives: words }), { maxLength: 1 }),
    usage: fc.tuple(fc.integer({ min: 1, max: 3000 })),
  });
  const parts = fc.tuple(exchange, fc.array(fc.oneof(exchange, exchange, compaction), { maxLength: 7 }));
  const own = (all) =>
    all.reduce((so, part) => (part.say ? so.turn(part.say) : so.compact({ summary: part.summary })), sketch());

  fc.assert(
    fc.property(parts, fc.constantFrom(...FACTS, "two\nwords", "never"), ([first, rest], text) => {
      const all = [first, ...rest];
      for (const { query } of [inSession(all), inRollout(all), inPair(all, all)].concat({
        query: (name, args) => own(all).query(name, args),
      } as any)) {
        const pins = query("pins", { pins: [text] })[0].turns.filter(({ upcoming }) => !upcoming);
        const { events } = query("trace", { text });
        const inTrace = (turn: number) =>
          events.find((each) => !each.upcoming && each.turn <= turn && turn <= each.lastTurn);
        expect(pins.map(({ turn }) => inTrace(turn)?.state.replace("only-in-", "") ?? "not-yet-said")).toEqual(
          pins.map(({ state }) => state),
        );
        expect(
          query("contextMap", { traced: text }).columns.map(({ bands }) => bands.some((band) => band.traced)),
        ).toEqual(pins.map(({ state }) => state === "present" || state === "summary"));
      }
    }),
    { seed: 26, numRuns: 40 },
  );
});

test("a text is found however its lines were broken when it was selected", () => {
  const conversation = sketch().turn("The key is\n  in ops/42.");
  for (const text of ["is in ops", "key\r\nis in"])
    expect(story(conversation.query("trace", { text }))).toEqual(["1-1 present"]);
});

test("an audit does not list as gone a path that the summary keeps inside a longer one", () => {
  const conversation = sketch()
    .turn("Edit src/a.ts and src/b.ts.")
    .turns(2)
    .compact({ summary: "Edited /work/src/a.ts." })
    .turn();
  const [{ spanId }] = conversation.query("compactions")[0].audits;
  const paths = conversation.query("facts", { spanId }).kinds.find(({ kind }) => kind === "file paths");
  expect(paths).toMatchObject({ lost: ["src/b.ts"] });
});

test("an audit's losses come in the order in which they matter, without what only looks like a name", () => {
  const log = { run: "tail", gives: "I/O at 0.0000 for image/png in var/spool.log, then etc/berths.toml" };
  const { query } = inSession(
    { say: "Our account is ACC-17.", work: [log] },
    { summary: "Nothing." },
    { say: "Go on", work: [{ run: "cat etc/berths.toml", gives: "none" }] },
  );
  const [{ spanId }] = query("compactions")[0].audits;
  expect(query("facts", { spanId }).losses.slice(0, 2)).toEqual([
    { text: "etc/berths.toml", why: "needed" },
    { text: "ACC-17", why: "said" },
  ]);
  expect(
    query("facts", { spanId })
      .losses.slice(2)
      .map(({ text }) => text),
  ).toEqual(["var/spool.log", "tail"]);
});

test("a pin that is lost twice is reported as lost, and not as having come back", () => {
  const lose = (conversation) => conversation.turn("It is ops/42.").turns(2).compact({ summary: "Nothing." }).turn();
  const { findings } = lose(lose(sketch())).report(["ops/42"]);
  expect(findings.filter(({ rule }) => rule === "pinned-fact-lost")).toMatchObject([
    { message: expect.stringMatching(/has not reached the model since the engine's compaction after turn 7/) },
  ]);
});

describe("a Codex thread", () => {
  const PROJECTED = `OpenClaw assembled context for this turn:
Some advice.

<conversation_context>
[user]
<summary id="1">It was KEEP-1.</summary>

[toolResult]
TKT-2
</conversation_context>

Current user request:
Go on.`;

  test("has a projection's messages apart, and says what each holds", async ({ home }) => {
    const { query } = inRollout({ say: PROJECTED, reply: "Yes." });
    expect(query("contextMap", {}).columns[0].bands.map(({ source, preview }) => `${source}: ${preview}`)).toEqual([
      'engine-summary: <summary id="1">It was KEEP-1.</summary>',
      "assembly: TKT-2",
      "prompt: Go on.",
      "prompt: Yes.",
    ]);
    const lines = rollout(task(said("user", PROJECTED), said("assistant", "Yes.")));
    expect((await traced(home, "KEEP-1", lines)).events).toMatchObject([
      { state: "only-in-summary", evidence: "thread" },
    ]);
  });

  test("holds its instructions, and names the file that a fact came from", async ({ home }) => {
    const files = "## /ws/SOUL.md\n## Tone\nSay DOOR-1.\n## Runtime\nhost=DOOR-2";
    const lines = rollout(task(said("developer", files), said("user", "Hi."), said("assistant", "Yes.")), {
      base_instructions: { text: "You are DOOR-3." },
    });
    const causes = await Promise.all(
      [1, 2, 3].map(async (n) => (await traced(home, `DOOR-${n}`, lines)).events[0].cause),
    );
    expect(causes).toEqual(["Held in: SOUL.md", "Held in: Instructions and tools", "Held in: Instructions and tools"]);
  });

  test("begins a turn with another agent's message, and never with Codex's own words", async ({ home }) => {
    const asked = {
      type: "response_item",
      payload: { type: "agent_message", content: item("user", "Do ops/42.").content },
    };
    const own = said("user", "<recommended_plugins>\nNone.</recommended_plugins>");
    const turn = (first: object) => task(own, first, said("assistant", "Done."), counted(9000));
    const lines = rollout([...turn(said("user", "Hello.")), ...turn(asked), ...turn(asked)]);
    expect(story(await traced(home, "ops/42", lines))).toEqual(["2-3 present"]);
  });
});

describe("a transcript", () => {
  const replied = (input: number, fields = {}) => assistant("Noted.", { usage: { input, output: 5 }, ...fields });
  const read = (fact: string, timestamp = 7) => [
    user("Read it."),
    assistant("", { content: [{ type: "toolCall", id: "c1", name: "read", arguments: {} }] }),
    {
      type: "message",
      message: { role: "toolResult", toolCallId: "c1", timestamp, content: `HEAD-1 ${log(fact)} ${log("TAIL-1")}` },
    },
    assistant("Read."),
  ];
  const asked = [user("And?"), assistant("Well.")];

  test("is believed while the counts grow with it, and doubted from where they fall", async ({ home }) => {
    const counts = [11_000, 12_000, 13_000, 10_500, 11_500];
    const records = session(counts.flatMap((count, index) => [user(log(`TKT-${index + 1}`)), replied(count)]));
    const first = await traced(home, "TKT-1", records);
    expect(story(first)).toEqual(["1-3 present", "4-5 unknown"]);
    expect(first.events[1].cause).toMatch(/^An unrecorded cut took about 3,4\d\d tokens by turn 4\. The recorder/);
    expect(story(await traced(home, "TKT-4", records))).toEqual(["4-5 present"]);
  });

  test("is doubted from where a window began to slide, though that shows only later", async ({ home }) => {
    const counts = [11_000, 11_250, ...times(6, () => 11_250)];
    const records = session(counts.flatMap((count, index) => [user(log(`TKT-${index + 1}`, 26)), replied(count)]));
    expect(story(await traced(home, "TKT-1", records))).toEqual(["1-2 present", "3-8 unknown"]);
  });

  test.for([
    [
      "thinking that is not sent again",
      [assistant("Noted.", { usage: { input: 11_000, output: 3000 } }), user("Go."), replied(10_000)],
    ],
    ["another model's tokenizer", [replied(11_000), user("Go."), replied(9000, { model: "other" })]],
    [
      "counts that are incomplete",
      [replied(11_000), user("Go."), assistant("Noted.", { usage: { input: 20, output: 0 } })],
    ],
  ] as const)("is not doubted for %s", async ([, rest], { home }) => {
    expect(story(await traced(home, "TKT-1", session([user("TKT-1"), ...rest])))).toEqual(["1-2 present"]);
  });

  test("is doubted after the provider compacted", async ({ home }) => {
    const providerReplay = { type: "anthropic-compaction" };
    const records = session([user("TKT-1"), replied(9000), user("Go."), replied(9050, { providerReplay }), ...asked]);
    expect((await traced(home, "TKT-1", records)).events.at(-1)).toMatchObject({
      state: "unknown",
      lastTurn: 3,
      cause: expect.stringMatching(/^The provider compacted/),
    });
  });

  test.for([
    [{ prunedToolResults: [{ key: "tool:c1:7", mode: "hard", placeholder: "[cleared]" }] }, []],
    [{ prunedToolResults: [{ key: "tool:c1:7", mode: "soft" }] }, ["HEAD-1", "TAIL-1"]],
    [{ prunedToolResults: [], frozenToolResults: [{ key: "tool:c1:7", texts: ["TAIL-1"] }] }, ["TAIL-1"]],
    [{ prunedToolResults: [{ key: "tool:c1:8", mode: "hard" }] }, ["HEAD-1", "TKT-1", "TAIL-1"]],
  ] as const)("loses what OpenClaw pruned by %j", async ([data, kept], { home }) => {
    const records = session([...read("TKT-1"), { type: "custom", customType: "openclaw.cache-ttl", data }, ...asked]);
    for (const text of ["HEAD-1", "TKT-1", "TAIL-1"]) {
      const expected = (kept as readonly string[]).includes(text) ? ["1-2 present"] : ["1-1 present", "2-2 gone"];
      expect(story(await traced(home, text, records)), text).toEqual(expected);
    }
  });

  test("loses the ends of a trimmed result once that is cleared", async ({ home }) => {
    const notes = ["soft", "hard"].map((mode) => ({
      type: "custom",
      customType: "openclaw.cache-ttl",
      data: { prunedToolResults: [{ key: "tool:c1:7", mode }] },
    }));
    const records = session([...read("TKT-1"), notes[0], ...asked, notes[1], ...asked]);
    expect(story(await traced(home, "HEAD-1", records))).toEqual(["1-2 present", "3-3 gone"]);
  });

  test.for([
    ["HEARTBEAT_OK", ["1-1 present", "2-2 gone"]],
    [`${"異常なし。".repeat(30)} HEARTBEAT_OK`, ["1-1 present", "2-2 gone"]],
    ["The disk is full.", ["1-2 present"]],
  ] as const)("keeps a heartbeat that answered %s only if that said something", async ([reply, expected], { home }) => {
    const [, ...work] = read("TKT-1").slice(0, -1);
    const records = session([user("[OpenClaw heartbeat poll]"), ...work, assistant(reply), ...asked]);
    expect(story(await traced(home, "TKT-1", records))).toEqual(expected);
  });

  test("gives no model a copy of what was delivered, and has no state for a turn that called none", async ({
    home,
  }) => {
    const records = session([
      ...asked,
      assistant("Reminder TKT-1", { model: "delivery-mirror" }),
      ...asked,
      user("TKT-2"),
    ]);
    for (const text of ["TKT-1", "TKT-2"]) expect((await traced(home, text, records)).events).toEqual([]);
  });

  test("cannot tell what a Codex thread held without its rollout", async ({ home }) => {
    const on = (thread: string, turn: string) =>
      assistant("Done.", { idempotencyKey: `codex-app-server:${thread}:${turn}:assistant` });
    const records = session([user("TKT-1"), on("a", "1"), user("Go."), on("a", "2"), user("Go."), on("b", "3")]);
    expect(story(await traced(home, "TKT-1", records))).toEqual(["1-2 present", "3-3 unknown"]);
  });

  test("does not say that a text is nowhere, since it lacks the instructions", async ({ home }) => {
    expect(await traced(home, "DOOR-1", session(asked))).toMatchObject({ events: [], mayBeInInstructions: true });
  });
});
