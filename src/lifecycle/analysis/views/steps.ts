import type { Step } from "../../domain/source.ts";
import type { SpanKind } from "../../domain/spans.ts";
import { formatCount, head } from "../../support/basics.ts";
import type { ErrorData } from "../../support/errors.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import { durationOf } from "../conversation/steps.ts";

const MAX_STEPS = 500;
const MAX_JSON_CHARS = 1_000_000;

export interface StepView {
  id: number;
  kind: SpanKind;
  detail?: string;
  depth: number;
  background: boolean;
  status: "running" | "ok" | "failed";
  durationMs?: number;
  logCount: number;
}

function detailOf(span: Step): string | undefined {
  switch (span.kind) {
    case "hook":
    case "tool-call":
      return span.input.name;
    case "native-hook":
      return span.input.hook_event_name;
    case "codex_app_server.hook": {
      const { eventName, phase, status } = span.input;
      return `${eventName} ${phase === "started" ? phase : status}`;
    }
    case "approval": {
      const verdict = span.output;
      return verdict && `${verdict.decision}, by ${verdict.by}`;
    }
    case "steer":
      return span.output?.reason;
    case "retry":
      return span.input.reason;
    case "request":
      return span.input.purpose === "subagent" ? "a sub-agent's" : undefined;
    case "log":
      return head(span.input.message, 80);
    case "llm":
      return span.input.replayed
        ? "recorded answer"
        : [span.input.purpose, span.input.model].filter(Boolean).join(", on ") || undefined;
    case "service":
      return `${span.input.phase} ${span.input.id}`;
    case "bootstrap":
    case "maintain":
    case "assemble":
      return span.input.forAudit && "Turnscope's own, for the audit";
    case "engine":
      return span.input.standIn && `legacy in place of ${span.input.standIn.engineId}`;
    case "load-plugin":
      return span.input.id;
    case "project":
      return span.output?.mode;
    case "thread": {
      const { action, codexVersion } = span.output ?? {};
      return action && codexVersion ? `${action}, on Codex ${codexVersion}` : action;
    }
    default:
      return undefined;
  }
}

/** Some steps report a failure as their result. */
export function failureOf(span: Step): ErrorData | undefined {
  if (span.error) return span.error;
  const failure = (message = "No reason was given"): ErrorData => ({ name: "Failed", message });
  if (span.kind === "retry") return failure(span.input.reason);
  if (span.kind === "model-turn" || span.kind === "turn") {
    const outcome = span.output;
    return outcome?.status === "failed" ? failure(outcome.error) : undefined;
  }
  const result = span.kind === "native-compaction" || span.kind === "compact" ? span.output : undefined;
  return result?.ok === false ? failure(result.reason) : undefined;
}

/** What a timeline entry caused, as a tree in reading order. Logs are counted, except in the background lane. */
export function stepsOf(entry: Entry): { total: number; steps: StepView[] } {
  const children = Map.groupBy(entry.steps(), ({ parentId }) => parentId);
  const all: { span: Step; depth: number }[] = [];
  const visit = (parent: { id: number; background: boolean }, depth: number): void => {
    for (const span of children.get(parent.id)?.toSorted((a, b) => a.startedAt - b.startedAt) ?? []) {
      const startsLane = span.background && !parent.background;
      if ((span.kind === "engine" && !span.input.standIn) || span.kind === "chat") continue;
      // In a file these only hold the transcript. No such step ran.
      if (entry.root.indexed && (span.kind === "read-mirror" || span.kind === "mirror")) continue;
      if (span.kind !== "log" || startsLane) all.push({ span, depth: startsLane ? 0 : depth });
      visit(span, startsLane ? 1 : depth + 1);
    }
  };
  visit({ id: entry.id, background: false }, 0);

  const shown = all.toSorted((a, b) => Number(a.span.background) - Number(b.span.background)).slice(0, MAX_STEPS);
  const steps = shown.map(({ span, depth }): StepView => {
    const { id, kind, background } = span;
    const status = span.endedAt === null ? "running" : failureOf(span) ? "failed" : "ok";
    const logCount = children.get(id)?.filter((child) => child.kind === "log").length ?? 0;
    return {
      id,
      kind,
      detail: detailOf(span),
      depth,
      background,
      status,
      durationMs: durationOf(span),
      logCount,
    };
  });
  return { total: all.length, steps };
}

export function prettyJson(value: unknown): string {
  const json = JSON.stringify(value, undefined, 2) ?? "";
  const rest = json.length - MAX_JSON_CHARS;
  return rest > 0 ? `${head(json, MAX_JSON_CHARS)}\n… and ${formatCount(rest)} more characters` : json;
}

export interface SpanView extends Pick<StepView, "kind" | "durationMs"> {
  /** JSON, without the message lists, which are paged as rows. */
  input: string;
  output: string;
  lists: ("input-messages" | "output-messages")[];
  error?: ErrorData;
  /** A command's or turn's whole reply. */
  reply?: string;
  running: boolean;
}

export function messagesIn(payload: unknown): unknown[] | undefined {
  const { messages } = Object(payload) as { messages?: unknown };
  return Array.isArray(messages) ? messages : undefined;
}

export function spanView(conversation: Conversation, { spanId }: { spanId: number }): SpanView | undefined {
  const span = conversation.find(spanId)?.step;
  if (!span) return undefined;
  const [input, output]: unknown[] = [span.input, span.output];
  const brief = (payload: unknown): string =>
    prettyJson(messagesIn(payload) ? Object.assign({}, payload, { messages: undefined }) : payload);
  return {
    kind: span.kind,
    durationMs: durationOf(span),
    input: brief(input),
    output: brief(output),
    lists: [
      ...(messagesIn(input) ? ["input-messages" as const] : []),
      ...(messagesIn(output) ? ["output-messages" as const] : []),
    ],
    error: failureOf(span),
    reply: span.kind === "command" ? span.output?.text : span.kind === "turn" ? span.output?.reply : undefined,
    running: span.endedAt === null,
  };
}
