import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

export const pluginRefused: Rule = {
  id: "plugin-refused",
  version: 1,
  needs: ["assembly", "host"],
  scope: "entry",
  check(entry) {
    return entry.steps("load-plugin").flatMap((step): Hit[] => {
      const registration = step.output;
      if (!registration) return [];
      const { id, hasConfigSchema } = step.input;
      const common = { severity: "warning", blame: "engine", subject: id, place: atStep(step) } as const;
      const hits: Hit[] = [];
      if (registration.asynchronous) {
        hits.push({
          ...common,
          message: `OpenClaw would not wait for ${id}'s register, which returns a promise; Turnscope does.`,
          fix: "Make register synchronous. An engine's factory may be asynchronous.",
        });
      }
      if (hasConfigSchema === false) {
        hits.push({
          ...common,
          severity: "info",
          subject: `${id} manifest`,
          message: `OpenClaw would not load ${id} without an openclaw.plugin.json that has a configSchema.`,
          fix: "Add the manifest before you install the plugin. An empty object schema will do.",
        });
      }
      return hits;
    });
  },
};
