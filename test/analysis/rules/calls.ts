import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { assembling, commitAgain, STOPPED_TURN, TOOL_TURN, toolNamed, TWO_TURNS, type RuleTrials } from "./engines.ts";

export const CALLS: RuleTrials = {
  "engine-error": {
    triggers: [
      {
        engine: `assemble() { throw new Error("no index"); },`,
        is: "error engine",
        says: /^assemble failed: no index \(.*index\.mjs:\d+\)\.$/,
        at: "assemble",
      },
      {
        engine: `commitTurn() { process.exit(3); },`,
        is: "error engine",
        says: /^commitTurn failed/,
        at: "commitTurn",
      },
    ],
    nearMiss: { engine: `async assemble({ messages }) { api.logger.error("no index"); return assembly(messages); },` },
  },
  "invalid-shape": {
    triggers: [
      { engine: assembling(`[{ role: "assistant", content: [] }]`), is: "error engine", says: /1 empty message/ },
      {
        engine: assembling(`[{ role: "system", content: "Be brief" }]`),
        is: "error engine",
        says: /unknown role “system”/,
        at: "Be brief",
      },
      { engine: `assemble: async () => ({ messages: "all" }),`, is: "error engine", says: /messages/, at: "assemble" },
    ],
    nearMiss: { engine: "", history: [...STOPPED_TURN, ...TOOL_TURN] },
  },
  "turn-not-committed": {
    triggers: [
      {
        engine: `commitTurn: async () => ({ status: "duplicate" }),`,
        is: "error engine",
        says: /called it a duplicate/,
        at: "commitTurn",
      },
    ],
    nearMiss: { engine: "", steps: [["It fails", { script: [{ error: "Down" }] }], "It works"] },
  },
  "commit-not-idempotent": {
    triggers: [
      {
        engine: `commitTurn: async () => ({ status: "committed" }),`,
        steps: [commitAgain],
        is: "warning engine",
        says: /answered "committed"/,
        at: "commitTurn",
      },
    ],
    nearMiss: { engine: "", steps: [commitAgain] },
  },
  "partial-bootstrap": {
    triggers: [
      {
        engine: `bootstrap: async () => ({ bootstrapped: true, importedMessages: 3 }),`,
        history: chat(20),
        is: "warning engine",
        says: /imported 3 of the transcript's 40 messages/,
        at: "bootstrap",
      },
    ],
    nearMiss: {
      engine: `bootstrap: async () => ({ bootstrapped: true, importedMessages: state.calls++ ? 0 : 38 }),`,
      history: chat(20),
      steps: TWO_TURNS,
    },
  },
  "slow-step": {
    triggers: [
      {
        engine: `async maintain() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1050); },`,
        is: "warning engine",
        says: /^maintain took [\d.]+ s of its own, and blocked the event loop/,
        at: "maintain",
      },
    ],
    nearMiss: {
      engine: `info: { ...info, turnMaintenanceMode: "background" }, maintain: () => new Promise((done) => setTimeout(done, 1050)),`,
    },
  },
  "tools-not-offered": {
    triggers: [
      {
        register: toolNamed("recall"),
        manifest: { contracts: { tools: ["recall", "expand"] } },
        is: "warning engine",
        says: /not given expand, which the plugin did not register/,
        at: "tools",
      },
    ],
    nearMiss: { register: toolNamed("recall"), manifest: { contracts: { tools: ["recall"] } } },
  },
};
