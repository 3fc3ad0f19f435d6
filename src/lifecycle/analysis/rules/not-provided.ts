import { callsThatMetGaps, describeFailedCall } from "../findings/calls.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

export const notProvided: Rule = {
  id: "not-provided",
  version: 2,
  needs: ["assembly", "host"],
  scope: "entry",
  check: (entry) =>
    callsThatMetGaps(entry).map((step): Hit => {
      const { call, cause, subject } = describeFailedCall(step);
      return {
        severity: "warning",
        blame: "turnscope",
        subject,
        message: `${call} could not finish here: ${cause}.`,
        fix: "OpenClaw may well have it, so what follows here is not what would happen there. Give it as the message says, or have the plugin go on without it.",
        place: atStep(step),
      };
    }),
};
