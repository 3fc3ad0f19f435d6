import { DURABLE_TRANSCRIPT } from "../../../domain/engine/capabilities.ts";
import type { Span } from "../../../domain/spans.ts";
import { CONVERSATION_HOOKS } from "../../../domain/turn/hook-names.ts";
import { perEndedSpan } from "../../conversation/derived.ts";
import { atStep, type SessionRule } from "../evidence.ts";
import type { Hit } from "../finding.ts";
import { failedCalls } from "./calls.ts";

// Turnscope forgives what OpenClaw does not, so that a plugin can be inspected at all. These say what OpenClaw would do.

const WARNING = { severity: "warning", blame: "engine" } as const;

const contractOf = perEndedSpan((recording, span: Span<"engine">): { id?: string; lacks: string[] } => {
  const { info, methods } = recording.output(span) ?? {};
  const declared: Record<string, unknown> = info?.transcriptSemantics ?? {};
  const markers = Object.entries(DURABLE_TRANSCRIPT).filter(([name, value]) => declared[name] !== value);
  const lacks = markers.map(([name]) => `transcriptSemantics.${name}`);
  return { id: info?.id, lacks: methods?.includes("commitTurn") ? lacks : [...lacks, "commitTurn"] };
});

/** Once for each time that an engine is loaded or chosen. */
const engineBypassed: SessionRule = ({ recording }) => {
  const hits: Hit[] = [];
  let [current, load]: [string?, Span?] = [];
  for (const span of recording.spans({ kinds: ["engine", "load-plugin"] })) {
    if (span.kind === "load-plugin") [current, load] = [undefined, span];
    if (span.kind !== "engine" || span.endedAt === null) continue;
    const { id, lacks } = contractOf(recording, span as Span<"engine">);
    if (id !== current && lacks.length > 0) {
      hits.push({
        rule: "engine-bypassed",
        ...WARNING,
        subject: id,
        message: `OpenClaw 2026.8.1 and later would run legacy in place of ${id}, with only a line in its log, because it lacks ${lacks.join(", ")}.`,
        fix: `Implement commitTurn, and declare info.transcriptSemantics as ${JSON.stringify(DURABLE_TRANSCRIPT)}.`,
        place: atStep(span.parentId === null && load ? load : span),
      });
    }
    current = id;
  }
  return hits;
};

const engineSetAside: SessionRule = ({ recording }) =>
  failedCalls(recording)
    .filter(({ kind }) => kind !== "hook" && kind !== "load-plugin")
    .flatMap((span): Hit[] => {
      const id = recording.output(recording.last("engine", span.rootId))?.info.id;
      if (id === undefined || id === "legacy") return [];
      return [
        {
          rule: "engine-set-aside",
          ...WARNING,
          subject: id,
          message: `OpenClaw would set ${id} aside when ${span.kind} threw, and run legacy until its next restart; Turnscope goes on calling it.`,
          fix: "Catch errors inside the engine, and fall back to the messages that it was given.",
          place: atStep(span),
        },
      ];
    });

const loadedPlugins: SessionRule = ({ recording }) =>
  recording.spans({ kinds: ["load-plugin"] }).flatMap((span): Hit[] => {
    const registration = recording.output(span);
    if (!registration) return [];
    const { id, allowConversationAccess, hasConfigSchema } = recording.input(span);
    const common = { ...WARNING, subject: id, place: atStep(span) };
    const hits: Hit[] = [];
    const gated = CONVERSATION_HOOKS.filter((name) => registration.hooks.includes(name));
    if (gated.length > 0 && allowConversationAccess === undefined) {
      hits.push({
        ...common,
        rule: "hooks-blocked",
        message: `OpenClaw would not run ${id}'s ${gated.join(", ")}, because the config does not grant it access to the conversation.`,
        fix: `Set plugins.entries.${id}.hooks.allowConversationAccess to true, here and in OpenClaw.`,
      });
    }
    if (registration.asynchronous) {
      hits.push({
        ...common,
        rule: "plugin-refused",
        message: `OpenClaw would not wait for ${id}'s register, which returns a promise; Turnscope does.`,
        fix: "Make register synchronous. An engine's factory may be asynchronous.",
      });
    }
    if (hasConfigSchema === false) {
      hits.push({
        ...common,
        rule: "plugin-refused",
        severity: "info",
        subject: `${id} manifest`,
        message: `OpenClaw would not load ${id} without an openclaw.plugin.json that has a configSchema.`,
        fix: "Add the manifest before you install the plugin. An empty object schema will do.",
      });
    }
    return hits;
  });

export const OPENCLAW_RULES = [engineBypassed, engineSetAside, loadedPlugins];
