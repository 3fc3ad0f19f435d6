import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { scriptedCodex } from "../../support/codex.ts";
import { engineWith, writePlugin } from "../../support/plugins.ts";
import { FOR_EVER } from "../../support/witness.ts";
import type { Rig } from "./rig.ts";

const TURN_STEPS = [
  ..."read-mirror bootstrap maintain tools assemble project before_prompt_build thread".split(" "),
  ..."streaming model-turn mirror commitTurn".split(" "),
];
export const COMPACTION_STEPS = ["compact", "native-compaction"];
const ANY_STEP = [...TURN_STEPS, ...COMPACTION_STEPS];
/** These faults wait for the next request, or for Codex's next message. */
const BEFORE_THE_MODEL = ["thread", "compact"];

const GARBAGE = [
  "\u0000\u0001 not JSON \uffff",
  '{"method":"item/completed","params":{"thr',
  "null",
  '{"id":987654,"result":{}}',
  '{"id":"x","method":"item/tool/call"}',
  '{"method":"turn/completed","params":{"threadId":"THREAD"}}',
  '{"method":"item/completed","params":{"threadId":"THREAD","item":null}}',
  '{"method":"item/agentMessage/delta","params":{"threadId":"THREAD","delta":{}}}',
  `{"method":"error","params":${"[".repeat(50_000)}${"]".repeat(50_000)}}`,
];

/** A few failures are retried through, and many fail the turn. */
const modelFault = (plan: object) => ({
  steps: BEFORE_THE_MODEL,
  inject: (_rig, witness, variant: number) => witness.plan(...Array(variant % 2 ? 1 : 20).fill(plan)),
});

interface Fault {
  steps: string[];
  inject(rig: Rig, witness, variant: number): unknown;
}

export const FAULTS: Record<string, Fault> = {
  "kill the app": { steps: ANY_STEP, inject: (rig) => rig.killApp() },
  "kill Codex": { steps: ANY_STEP, inject: (rig) => rig.kill("app-server") },
  "kill the plugin": { steps: ANY_STEP, inject: (rig) => rig.kill("child/main") },
  "fill the disk": { steps: ANY_STEP, inject: (rig) => rig.fillDisk() },
  "stall the model": modelFault({ hold: FOR_EVER }),
  "cut the stream": modelFault({ cut: true }),
  "answer 429": modelFault({ error: "Slow down", status: 429 }),
  "answer 500": modelFault({ error: "Broken", status: 500 }),
  "send garbage": {
    steps: [...BEFORE_THE_MODEL, "streaming"],
    inject: (rig, _witness, variant) => writeFileSync(join(rig.home, "garbage"), GARBAGE[variant % GARBAGE.length]),
  },
};

/** Goes round the faults and, for each, round its steps from a seeded start. The rest of the set-up is random. */
export function trialsOf(count: number, seed: number) {
  const kinds = Object.keys(FAULTS);
  const rotation = [...kinds, ...kinds.slice(0, 4)];
  const used = new Map<string, number>();
  const arbitrary = fc.record({
    variant: fc.nat(1000),
    runtime: fc.constantFrom("codex", "codex", "codex", "openclaw"),
    projection: fc.constantFrom("per-turn", "structured"),
    queueMode: fc.constantFrom("steer", "followup", "collect"),
    hasPlugin: fc.constantFrom(true, false, false),
    isHosted: fc.constantFrom(false, true, false),
  });
  return fc.sample(fc.noBias(arbitrary), { seed, numRuns: count }).map((random, index) => {
    const fault = rotation[index % rotation.length];
    const { steps } = FAULTS[fault];
    used.set(fault, (used.get(fault) ?? random.variant) + 1);
    const step = steps[used.get(fault)! % steps.length];
    const needsCodex = ["kill Codex", "send garbage"].includes(fault) || COMPACTION_STEPS.includes(step);
    const needsPlugin = fault === "kill the plugin" || ["bootstrap", "maintain", "compact"].includes(step);
    const runtime = needsCodex ? "codex" : random.runtime;
    // A status is HTTP's, and the hosted service is spoken to over a WebSocket.
    const model = random.isHosted && runtime === "codex" && !fault.startsWith("answer") ? "hosted" : "endpoint";
    return { ...random, number: index + 1, fault, step, runtime, model, hasPlugin: needsPlugin || random.hasPlugin };
  });
}
export type Trial = ReturnType<typeof trialsOf>[number];

const ENGINE = engineWith(`
  info: { id: "fixture", name: "Fixture", ownsCompaction: true,
    transcriptSemantics: { currentTurnFence: "before-current-turn-entry-v1", turnAdvancementIdempotency: "atomic-idempotent-v1" } },
  bootstrap: async () => ({ bootstrapped: true }),
  maintain: async () => ({ changed: false, bytesFreed: 0, rewrittenEntries: 0 }),
  commitTurn: async () => ({ status: "committed" }),
  compact: async () => ({ ok: true, compacted: false }),`);

/** The real Codex never sends garbage, so a script in front of it adds some when the file `garbage` appears. */
function garblingCodex(home: string) {
  const down = `const fs = process.getBuiltinModule("fs"), file = ${JSON.stringify(join(home, "garbage"))};
    if (!method?.startsWith("item/") || !fs.existsSync(file)) return;
    const garbage = fs.readFileSync(file, "utf8").replace("THREAD", params.threadId);
    fs.rmSync(file);
    console.log(garbage);`;
  return scriptedCodex(home, { down });
}

/** Codex's own provider cannot be given these. */
const FEW_RETRIES = {
  "model_providers.endpoint.request_max_retries": 1,
  "model_providers.endpoint.stream_max_retries": 1,
};

export function setupFor({ fault, runtime, model, projection, queueMode, hasPlugin }: Trial, home: string) {
  return {
    runtime,
    projection,
    queueMode,
    queueDebounceMs: 0,
    engine: hasPlugin ? writePlugin(home, ENGINE) : "sliding-window",
    codexCommand: fault === "send garbage" ? garblingCodex(home) : undefined,
    modelTimeoutSeconds: fault === "stall the model" ? 1 : 300,
    codexConfig: model === "endpoint" ? FEW_RETRIES : {},
  };
}
