import { result, STOPPED_TURN, TOOL_TURN } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inSession } from "../../support/story-files.ts";

export default {
  triggers: {
    "an error in place of a result": {
      given: () =>
        sketch({
          history: TOOL_TURN,
          assemble: (messages) => messages.with(2, result("call_1", "missing result", true)),
        }).turn(),
      is: "error engine",
      says: /replaces 1 real tool result with an error, such as “missing result” for call_1/,
      at: "context: missing result",
    },
    "a second result in a file": {
      given: () =>
        inSession(
          { say: "Go", work: [{ run: "ls", gives: "a.txt" }] },
          {
            line: {
              type: "message",
              message: { role: "toolResult", toolCallId: "call_2", content: "missing", isError: true },
            },
          },
        ),
      is: "error input",
      says: /call_2 has a real result, and also the error “missing”/,
      at: /^transcript: missing/,
    },
  },
  nearMisses: {
    "an error for another call, in a file": {
      given: () =>
        inSession(
          { say: "Go", work: [{ run: "ls", gives: "a.txt" }] },
          {
            line: {
              type: "message",
              message: { role: "toolResult", toolCallId: "other", content: "missing", isError: true },
            },
          },
        ),
    },
    "an error for a call that had no result": {
      given: () =>
        sketch({
          history: [...STOPPED_TURN, ...TOOL_TURN],
          assemble: (messages) => messages.with(2, result("call_2", "missing result", true)),
        }).turn(),
    },
  },
} satisfies RuleCases;
