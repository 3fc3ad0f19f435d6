import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { assistant, call, result, summary, user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

export default {
  triggers: {
    "the newest first": {
      given: () =>
        sketch({ history: [user("一"), assistant("二")], assemble: (messages) => messages.toReversed() }).turn(),
      is: "error engine",
      says: /Message 1 of the assembly, assistant “二”, comes before user “一”/,
      at: /^context/,
    },
    "a new exchange put before the old": {
      given: () =>
        sketch()
          .turns(3)
          .turn("Next", {
            assemble: (messages) => [...messages.slice(0, 2), ...messages.slice(4), ...messages.slice(2, 4)],
          }),
      is: "error engine",
      says: /“Answer 3.”, comes before user “Question 2”/,
      at: /^context/,
    },
  },
  nearMisses: {
    "messages left out of the middle": {
      given: () => sketch({ history: chat(4), assemble: (messages) => messages.toSpliced(2, 2) }).turns(2),
    },
    "a summary at the end": {
      given: () =>
        sketch({ history: [summary("So far."), ...chat(2)], assemble: ([first, ...rest]) => [...rest, first] }).turn(),
    },
    "a result moved up to its call": {
      given: () =>
        sketch({ history: [call("c"), user("Wait"), result("c", "text")], assemble: ([a, b, c]) => [a, c, b] }).turn(),
    },
    "a reply that was given twice": {
      given: () =>
        sketch({
          history: [user("A"), assistant("Yes"), user("B"), assistant("Yes")],
          assemble: (messages) => messages.slice(2),
        }).turn(),
    },
  },
} satisfies RuleCases;
