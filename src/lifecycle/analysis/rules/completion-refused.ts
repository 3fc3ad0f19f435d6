import { describeFailedCall, wasRefused } from "../findings/calls.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

export const completionRefused: Rule = {
  id: "completion-refused",
  version: 2,
  needs: ["assembly", "host"],
  scope: "entry",
  check: (entry) =>
    entry
      .steps("llm")
      .filter(wasRefused)
      .map((step): Hit => {
        const { cause, subject } = describeFailedCall(step);
        return {
          severity: "error",
          blame: "input",
          subject,
          message: `OpenClaw would refuse this call too. ${cause}.`,
          fix: "Allow it in the config, or take the model out of the plugin's settings. An engine may hide the refusal and store a poorer summary.",
          place: atStep(step),
        };
      }),
};
