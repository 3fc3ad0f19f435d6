import { expect } from "vitest";
import { conversationOf } from "../../../src/lifecycle/analysis/conversation/conversation.ts";
import { reportedTokens } from "../../../src/lifecycle/analysis/conversation/steps.ts";
import { costsOf } from "../../../src/lifecycle/analysis/views/costs.ts";
import { costOf, UNPRICED } from "../../../src/lifecycle/domain/pricing.ts";
import { DEFAULT_SETUP } from "../../../src/lifecycle/domain/settings/setup.ts";
import { StoredRecording } from "../../../src/lifecycle/recording/stored.ts";
import { recordingFileIn } from "../../../src/lifecycle/runtime/store/store.ts";
import { bundledScenario, COMPARISON_SCENARIOS } from "../../../src/lifecycle/workflows/scenario/bundled.ts";
import { playScenario } from "../../../src/lifecycle/workflows/scenario/play.ts";
import { evaluated } from "../../support/evaluations.ts";
import { filler } from "../../support/played-sessions.ts";
import { engineWith, writePlugin } from "../../support/plugins.ts";
import { test } from "../../support/sessions.ts";

const SETUPS = {
  native: { engine: "legacy" },
  "per-turn": { engine: "summarizing", host: "openclaw" },
  structured: { engine: "summarizing", projection: "structured" },
  "thread-bootstrap": { engine: "summarizing", projection: "thread-bootstrap" },
  sliding: { engine: "sliding-window", projection: "structured" },
  "built-in runtime": { engine: "summarizing", host: "openclaw", runtime: "openclaw" },
};
const CASES = COMPARISON_SCENARIOS.flatMap((name) => Object.keys(SETUPS).map((setup) => [name, setup]));

/** Runs a scenario for real, evaluates the stored session under the same set-up, and holds the one to the other. */
async function expectAlike({ manager, home }, scenario, own) {
  const setup = { ...DEFAULT_SETUP, ...scenario.setup, ...own };
  const session = await manager.start({ setup });
  await playScenario(session, { ...scenario, pins: [] });
  await manager.closeSession(session.id);
  const { runs } = await evaluated(home, [session.id], { setup });

  const recording = new StoredRecording(recordingFileIn(session.store.dir));
  const conversation = conversationOf(recording);
  const real = conversation.turns.map((turn, index, turns) => {
    const untilNext = conversation.entries.filter(({ id }) => id >= turn.id && id < (turns[index + 1]?.id ?? Infinity));
    const thread = turn.last("thread")?.output;
    return {
      requestTokens: Math.max(...turn.requests.map((request) => reportedTokens(request)!)),
      newThread: thread?.action === "started" ? thread.reason : undefined,
      compactions: untilNext.flatMap((entry) => entry.steps("native-compaction")).length,
    };
  });
  const cost = costOf(costsOf(conversation).spent, UNPRICED);
  recording.close();

  const changesOf = (turns) => turns.map(({ newThread, compactions }) => [newThread, compactions]);
  const errors = real.map(({ requestTokens }, index) =>
    Math.abs(runs[0].turns[index].requestTokens / requestTokens - 1),
  );
  expect(changesOf(runs[0].turns)).toEqual(changesOf(real));
  expect(Math.max(...errors)).toBeLessThan(0.05);
  return { real, costError: Math.abs(runs[0].weightedTokens / cost - 1) };
}

test.for(CASES)(
  "%s, %s: the model's requests and threads are the real runtime's",
  async ([name, setup], { manager, home }) => {
    const { real, costError } = await expectAlike({ manager, home }, await bundledScenario(name), SETUPS[setup]);
    expect(costError).toBeLessThan(0.05);
    const isEventful = real.slice(1).some(({ newThread, compactions }) => newThread ?? compactions);
    expect(isEventful || setup === "built-in runtime").toBe(true);
  },
);

const long = (...sizes: number[]) => ({
  title: "Long",
  setup: {},
  files: {},
  steps: sizes.map((size, at) => ({
    say: `Turn ${at + 1}. ${filler(size)}`,
    ...(at === 1 && { model: [{ tool: "dump" }, { text: "Dumped." }] }),
  })),
});
const dumping = (home: string) => {
  const tool = `api.registerTool({ name: "dump", description: "Dumps", parameters: { type: "object" }, execute: async () => ${JSON.stringify(filler(30_000))} });`;
  return { pluginPaths: [writePlugin(home, tool + engineWith())] };
};

// Here the conversation is most of each request, and not Codex's own instructions.
test.for(["offline", "offline-hosted"])(
  "%s: a long result is cut, and a full window compacted, as by Codex",
  async (modelSource, { manager, home }) => {
    const own = { ...dumping(home), modelSource, host: "spec", codexConfig: { model_context_window: 64_000 } };
    const { real } = await expectAlike({ manager, home }, long(15_000, 15_000, 8000, 0), own);
    expect(real.map(({ compactions }) => compactions)).toEqual([0, 0, 0, 1]);
  },
);

test("under OpenClaw a thread is left before Codex would compact it", async ({ manager, home }) => {
  const own = { ...dumping(home), codexConfig: { model_context_window: 64_000 } };
  const { real } = await expectAlike({ manager, home }, long(3000, 3000, 6000, 0), own);
  expect(real.map(({ newThread }) => newThread)).toEqual([
    "the first turn",
    undefined,
    "the thread had reached OpenClaw's limit",
    undefined,
  ]);
  expect(real.flatMap(({ compactions }) => compactions || [])).toEqual([]);
});

test("under OpenClaw the built-in runtime caps a result, and compacts before a turn that would not leave its reserve", async ({
  manager,
  home,
}) => {
  const own = { ...dumping(home), runtime: "openclaw", tokenBudget: 48_000 };
  const { real } = await expectAlike({ manager, home }, long(9000, 9000, 3000, 3000, 0), own);
  expect(real[1]!.requestTokens).toBeLessThan(26_000);
  expect(real.map(({ compactions }) => compactions)).toEqual([0, 0, 0, 1, 0]);
  expect(real[3]!.requestTokens).toBeLessThan(real[2]!.requestTokens);
});
