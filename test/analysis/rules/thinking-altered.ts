import { user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const SIGNED = { type: "thinking", thinking: "先に在庫を確認する。", thinkingSignature: "c2ln" };
const withThought = (...thoughts: object[]) => [
  user("Check"),
  { role: "assistant", content: [...thoughts, { type: "text", text: "Checked." }] },
];
const changed = (from: object, ...to: object[]) =>
  sketch({ history: withThought(from) }).turn("Next", { assemble: () => withThought(...to) });

export default {
  triggers: {
    "a text that was cut": {
      given: () => changed(SIGNED, { ...SIGNED, thinking: "先に" }),
      is: "error engine",
      says: /1 signed thinking block.*from 10 to 2 characters/,
      at: /^context: Checked/,
    },
    "a signature that was lost": {
      given: () => changed(SIGNED, { type: "thinking", thinking: SIGNED.thinking }),
      is: "error engine",
      says: /its signature is gone/,
      at: /^context: Checked/,
    },
    "a redacted block that was emptied": {
      given: () => changed({ type: "redacted_thinking", data: "c2ln" }, { type: "redacted_thinking" }),
      is: "error engine",
      says: /its signature is gone/,
      at: /^context/,
    },
  },
  nearMisses: {
    "a copy": { given: () => changed(SIGNED, { ...SIGNED }) },
    "a block that was left out": { given: () => changed(SIGNED) },
    "an unsigned block that was cut": {
      given: () => changed({ type: "thinking", thinking: "Long thought" }, { type: "thinking", thinking: "Long" }),
    },
  },
} satisfies RuleCases;
