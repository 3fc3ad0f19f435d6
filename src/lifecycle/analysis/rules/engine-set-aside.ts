import { failedCalls } from "../findings/calls.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

export const engineSetAside: Rule = {
  id: "engine-set-aside",
  version: 2,
  needs: ["assembly"],
  scope: "entry",
  check(entry) {
    return failedCalls(entry)
      .filter(({ kind }) => kind !== "hook" && kind !== "load-plugin" && kind !== "service")
      .flatMap((step): Hit[] => {
        const id = entry.engine?.id;
        if (id === undefined || id === "legacy") return [];
        return [
          {
            severity: "warning",
            blame: "engine",
            subject: id,
            message: `OpenClaw would set ${id} aside when ${step.kind} threw, and run legacy until its next restart; Turnscope goes on calling it.`,
            fix: "Catch errors inside the engine, and fall back to the messages that it was given.",
            place: atStep(step),
          },
        ];
      });
  },
};
