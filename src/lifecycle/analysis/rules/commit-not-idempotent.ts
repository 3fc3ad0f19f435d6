import { fieldOf } from "../findings/calls.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

export const commitNotIdempotent: Rule = {
  id: "commit-not-idempotent",
  version: 1,
  needs: ["assembly", "host"],
  scope: "entry",
  check(entry) {
    // Only `turnscope check` commits a turn twice.
    return (entry.is("check") ? entry.steps("commitTurn") : [])
      .filter((step) => step.endedAt !== null && !step.error && fieldOf(step.output, "status") !== "duplicate")
      .map((step): Hit => ({
        severity: "warning",
        blame: "engine",
        message: `Given the same advancementKey twice, commitTurn answered ${JSON.stringify(fieldOf(step.output, "status"))} and not "duplicate".`,
        fix: "Remember each advancementKey together with its turn. OpenClaw repeats a commit when it cannot be sure that it arrived.",
        place: atStep(step),
      }));
  },
};
