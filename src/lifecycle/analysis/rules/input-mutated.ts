import { formatCount, plural } from "../../support/basics.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

export const inputMutated: Rule = {
  id: "input-mutated",
  version: 1,
  needs: ["assembly", "host"],
  scope: "entry",
  check(entry) {
    return entry.steps("log").flatMap(({ input: { mutated }, parentId }): Hit[] => {
      const call = mutated && entry.steps().find(({ id }) => id === parentId);
      if (!mutated || !call) return [];
      const { given, changed, first = 0 } = mutated;
      const what =
        changed > 0
          ? `changed ${formatCount(changed)} of the ${plural(given, "message")} that it was given in place, first message ${first + 1}`
          : `added to, cut or reordered the list of ${plural(given, "message")} that it was given`;
      return [
        {
          severity: "warning",
          blame: "engine",
          subject: call.kind,
          message: `${call.kind} ${what}.`,
          fix: "Copy a message or a list before you change it. Turnscope hands over copies, but OpenClaw hands over the session's own.",
          place: atStep(call),
        },
      ];
    });
  },
};
