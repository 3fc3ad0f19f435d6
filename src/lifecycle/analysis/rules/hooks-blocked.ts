import { CONVERSATION_HOOKS } from "../../domain/turn/hook-names.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

export const hooksBlocked: Rule = {
  id: "hooks-blocked",
  version: 1,
  needs: ["assembly", "host"],
  scope: "entry",
  check(entry) {
    return entry.steps("load-plugin").flatMap((step): Hit[] => {
      const { id, allowConversationAccess } = step.input;
      const gated = CONVERSATION_HOOKS.filter((name) => step.output?.hooks.includes(name));
      if (gated.length === 0 || allowConversationAccess !== undefined) return [];
      return [
        {
          severity: "warning",
          blame: "engine",
          subject: id,
          message: `OpenClaw would not run ${id}'s ${gated.join(", ")}, because the config does not grant it access to the conversation.`,
          fix: `Set plugins.entries.${id}.hooks.allowConversationAccess to true, here and in OpenClaw.`,
          place: atStep(step),
        },
      ];
    });
  },
};
