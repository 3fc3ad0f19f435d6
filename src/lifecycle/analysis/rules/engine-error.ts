import { describeFailedCall, failedCalls, metGap, returnedInvalid, wasRefused } from "../findings/calls.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

/** Whatever else fails in a model call is the server's answer, which Codex only passes on. */
const OF_CODEX = /^Codex (?:exited|was killed)/;

export const engineError: Rule = {
  id: "engine-error",
  version: 4,
  needs: ["assembly"],
  scope: "entry",
  check(entry) {
    return failedCalls(entry)
      .filter(
        (step) => !returnedInvalid(step) && !entry.under(step, "llm").some((call) => wasRefused(call) || metGap(call)),
      )
      .map((step): Hit => {
        const { call, cause, subject } = describeFailedCall(step);
        const { name, source } = step.error ?? {};
        const failure = entry.under(step, "llm").find(({ error }) => error)?.error;
        const badSetup = step.kind === "load-plugin" && name === "InputError";
        return {
          severity: "error",
          subject,
          blame: failure ? (OF_CODEX.test(failure.message) ? "codex" : "model") : badSetup ? "input" : "engine",
          message: `${call} failed: ${cause}${source ? ` (${source.file}:${source.line})` : ""}.`,
          fix: failure
            ? "The model call inside it failed. Check the model, and let the engine go on without an answer."
            : "Open the step for its input and its stack. The turn goes on without a call that fails.",
          place: atStep(step),
        };
      });
  },
};
