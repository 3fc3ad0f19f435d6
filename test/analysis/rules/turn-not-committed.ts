import { assistant } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const committing = (commitTurn) => sketch({ steps: { commitTurn } }).turn();

export default {
  triggers: {
    "a new turn called a duplicate": {
      given: () => committing({ output: { status: "duplicate" } }),
      is: "error engine",
      says: /commitTurn called it a duplicate/,
      at: "step: commitTurn",
    },
    "a commit that failed": {
      given: () => committing({ error: "disk full" }),
      is: "error engine",
      says: /commitTurn failed, so the engine has not stored it/,
      at: "step: commitTurn",
    },
    "an answer that OpenClaw does not accept": {
      given: () => sketch({ setup: { host: "openclaw" }, steps: { commitTurn: { output: { ok: true } } } }).turn(),
      is: "error engine",
      says: /answered neither "committed" nor "duplicate"/,
      at: "step: commitTurn",
    },
    "no commit at all": {
      given: () => committing(false),
      is: "error input",
      says: /no commitTurn, afterTurn or ingest followed it/,
      at: "step: turn",
    },
    "a turn that ends in bookkeeping": {
      given: () => sketch({ reply: [assistant("Done."), { role: "custom", content: "Noted" }] }).turn(),
      is: "error input",
      says: /its terminal anchor is a custom entry/,
      at: "step: commitTurn",
    },
  },
  nearMisses: {
    "a sub-agent's report on a gateway": {
      given: () =>
        sketch({ lacks: ["host"], steps: { commitTurn: false } }).turn("[Inter-session message] The task is done."),
    },
    "a failed turn, which is not committed": {
      given: () => sketch().turn("It fails", { ends: "failed" }).turn(),
      turns: ["failed", "completed"],
    },
  },
} satisfies RuleCases;
