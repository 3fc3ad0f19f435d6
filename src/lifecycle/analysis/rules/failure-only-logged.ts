import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import type { Step } from "../../domain/source.ts";
import { head, plural } from "../../support/basics.ts";
import type { Conversation } from "../conversation/conversation.ts";
import type { SessionEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import { pluginLogsIn } from "../findings/plugin-logs.ts";
import type { Rule } from "../findings/rule.ts";
import { kindOfMessage } from "../findings/wording.ts";

// An engine that catches every error returns as if all were well, and no other rule sees that it did nothing.

const MAX_QUOTED_CHARS = 200;
/** Plugins also use the upper levels for notices, and `console.error` for everything. */
const FAILURE =
  /(?<!\b(?:0|no) )\b(?:fail(?:ed|s|ure)|\w*error|exception|timed out|un(?:reachable|available)|could not|cannot|E(?:CONN\w+|NOENT))\b(?![=:] ?(?:0|false|null|none)\b)/i;
/** A notice as a warning, and a failure as an error. */
const FALLBACK = /\bfall(?:ing|s)? ?back\b/i;

const isComplaint = ({ input: { level, message, lacks } }: Step<"log">): boolean =>
  !lacks &&
  (level === "error" ? FAILURE.test(message) || FALLBACK.test(message) : level === "warn" && FAILURE.test(message));
const firstLineOf = ({ input }: Step<"log">): string =>
  head(input.message.trim().split("\n")[0] ?? "", MAX_QUOTED_CHARS);

function placeOf(conversation: Conversation, log: Step<"log">): Hit["place"] {
  return atStep(conversation.find(log.parentId ?? log.id)?.step ?? log);
}

function serverFailing(conversation: Conversation, plugin: string, logs: Step<"log">[]): Hit[] | undefined {
  const failed = logs.filter(({ input }) => input.contact === "failed");
  if (failed.length === 0 || logs.some(({ input }) => input.contact === "answered")) return undefined;
  // A check for updates, which fails without a word, costs the engine nothing.
  const isEngines = ({ parentId }: Step<"log">): boolean =>
    Boolean(conversation.find(parentId ?? 0, ...ENGINE_METHODS));
  if (!failed.some(isEngines) && !logs.some(isComplaint)) return undefined;
  const evidence = [...new Set(logs.filter(isComplaint).map(firstLineOf))].slice(0, 5);
  return failed.map((log) => ({
    severity: "error",
    blame: "engine",
    subject: plugin,
    message: `No request of ${plugin}'s own succeeded, and it went on without them: ${firstLineOf(log)}.`,
    evidence,
    fix: "Start the plugin's server, and give the plugin its address and key. Until then the engine is not doing its work.",
    place: placeOf(conversation, log),
  }));
}

function complaints(conversation: Conversation, plugin: string, logs: Step<"log">[]): Hit[] {
  const kinds = Map.groupBy(logs.filter(isComplaint), (log) => kindOfMessage(firstLineOf(log)));
  const turns = conversation.turns.filter(({ root }) => root.output?.status === "completed");
  return [...kinds].flatMap(([kind, repeats]) => {
    const roots = new Set(repeats.map(({ rootId }) => rootId));
    const isConstant = turns.length > 1 && turns.every(({ id }) => roots.has(id));
    return repeats.map((log): Hit => ({
      severity: isConstant ? "error" : "warning",
      blame: "engine",
      subject: `${plugin} ${kind}`,
      message: `${plugin} logged a failure${isConstant ? ` in all ${plural(turns.length, "turn")}` : ""}, and went on: ${firstLineOf(log)}`,
      fix: "Open the step for its log. The host hears nothing of a failure that a plugin only logs.",
      place: placeOf(conversation, log),
    }));
  });
}

export const failureOnlyLogged: Rule = {
  id: "failure-only-logged",
  version: 1,
  needs: ["assembly", "host"],
  scope: "session",
  check: ({ conversation }: SessionEvidence): Hit[] =>
    [...Map.groupBy(pluginLogsIn(conversation), ({ input }) => input.source ?? "")].flatMap(([plugin, logs]) => {
      // A call that threw is a finding already.
      const threw = ({ parentId }: Step<"log">): boolean => Boolean(conversation.source.step(parentId ?? 0)?.error);
      const swallowed = logs.filter((log) => !((isComplaint(log) || log.input.contact === "failed") && threw(log)));
      return serverFailing(conversation, plugin, swallowed) ?? complaints(conversation, plugin, swallowed);
    }),
};
