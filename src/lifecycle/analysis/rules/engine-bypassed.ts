import { DURABLE_TRANSCRIPT } from "../../domain/engine/capabilities.ts";
import type { Step } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import { derived } from "../../support/derived.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

const contractOf = derived((step: Step<"engine">): { id?: string; lacks: string[] } => {
  const { info, methods } = step.output ?? {};
  const declared: Record<string, unknown> = info?.transcriptSemantics ?? {};
  const markers = Object.entries(DURABLE_TRANSCRIPT).filter(([name, value]) => declared[name] !== value);
  const lacks = markers.map(([name]) => `transcriptSemantics.${name}`);
  return { id: info?.id, lacks: methods?.includes("commitTurn") ? lacks : [...lacks, "commitTurn"] };
});

export const engineBypassed: Rule = {
  id: "engine-bypassed",
  version: 2,
  needs: ["assembly"],
  scope: "session",
  check({ conversation }) {
    // Once for each time that an engine is loaded or chosen.
    const hits: Hit[] = [];
    let [current, load]: [string?, Span?] = [];
    for (const step of conversation.entries.flatMap((entry) => entry.steps("engine", "load-plugin"))) {
      if (step.kind === "load-plugin") [current, load] = [undefined, step];
      if (step.kind !== "engine" || step.endedAt === null || step.input.standIn) continue;
      const { id, lacks } = contractOf(step);
      if (id !== current && lacks.length > 0) {
        hits.push({
          severity: "warning",
          blame: "engine",
          subject: id,
          message: `OpenClaw 2026.8.1 and later would run legacy in place of ${id}, with only a line in its log, because it lacks ${lacks.join(", ")}.`,
          fix: `Implement commitTurn, and declare info.transcriptSemantics as ${JSON.stringify(DURABLE_TRANSCRIPT)}.`,
          place: atStep(step.parentId === null && load ? load : step),
        });
      }
      current = id;
    }
    return hits;
  },
};
