import { assistant, user, words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const block = { type: "text", text: words(320) };
const bootstrappedWith = (history: object[]) =>
  sketch({
    history,
    setup: { projection: "auto", tokenBudget: 2000 },
    assemble: () => ({ contextProjection: { mode: "thread_bootstrap", epoch: "1" } }),
  });

export default {
  triggers: {
    "a message too large to project": {
      given: () => bootstrappedWith([user([block, block, block])]).turn(),
      is: "error projection",
      says: /began with the prompt alone, although 1 message/,
      at: "request: request",
    },
  },
  nearMisses: {
    "a later turn, which is sent bare": { given: () => bootstrappedWith([user([block]), assistant("Yes.")]).turns(2) },
    "a first turn with no history": { given: () => bootstrappedWith([]).turn() },
  },
} satisfies RuleCases;
