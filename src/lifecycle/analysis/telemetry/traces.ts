import type { Step } from "../../domain/source.ts";
import type { TelemetrySpan } from "../../domain/telemetry.ts";
import { derived } from "../../support/derived.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import { findingsOf } from "../examination.ts";
import type { Finding } from "../findings/finding.ts";
import { failureOf } from "../views/steps.ts";
import { cut, describeStep, type Description } from "./attributes.ts";
import { nativeCallsOf } from "./native-calls.ts";

export interface TraceOptions {
  conversationId: string;
  /** Whether the conversation's text goes too. Errors and findings can quote it, so their wording counts as such. */
  content?: boolean;
}

const ENTRIES_PER_PAGE = 50;

function eventOf(finding: Finding, worded: boolean | undefined): TelemetrySpan["events"][number] {
  const { rule, severity, blame, message, fix } = finding;
  const fields = { rule, severity, blame, ...(worded && { message: cut(message), fix: cut(fix) }) };
  const named = Object.entries(fields).map(([name, value]) => [`turnscope.finding.${name}`, value] as const);
  return { name: "turnscope.finding", attributes: Object.fromEntries(named) };
}

function errorTypeOf(step: Step): string | undefined {
  if (step.kind === "tool-call" && step.output?.isError) return "tool_error";
  return failureOf(step)?.name;
}

export const isTraced = (entry: Entry, findings: Finding[]): boolean =>
  !entry.isRunning && (entry.is("turn") || entry.is("compaction") || findings.length > 0);

/** One entry as one trace, with `findings` as events of its root. */
export function traceOfEntry(entry: Entry, findings: Finding[], options: TraceOptions): TelemetrySpan {
  const { conversationId, content } = options;
  const byParent = Map.groupBy([...entry.steps(), ...nativeCallsOf(entry)], ({ parentId }) => parentId);

  function spansUnder(parent: Step): TelemetrySpan[] {
    return (byParent.get(parent.id) ?? []).flatMap((step) => {
      const description = describeStep(entry, step);
      return description ? spanOf(step, description) : spansUnder(step);
    });
  }

  function spanOf(step: Step, description: Description): TelemetrySpan {
    const { id, startedAt, endedAt } = step;
    const errorType = errorTypeOf(step);
    return {
      key: `${conversationId} ${entry.root.startedAt} ${id}`,
      name: description.name,
      isClient: description.isClient,
      startedAt,
      endedAt: endedAt ?? startedAt,
      attributes: {
        "gen_ai.conversation.id": conversationId,
        ...description.attributes,
        ...(content && description.content?.()),
        "error.type": errorType,
      },
      failure: errorType === undefined ? undefined : { message: content ? failureOf(step)?.message : undefined },
      events: [],
      children: spansUnder(step),
    };
  }

  const root = entry.root as Step;
  const span = spanOf(root, describeStep(entry, root) ?? { name: root.kind, attributes: {} });
  // A finding that repeats has the figures of one of its entries only.
  return { ...span, events: findings.map((finding) => eventOf(finding, content && finding.place.rootId === entry.id)) };
}

/** For a finding that came to light after its entry's trace had gone. */
export function traceOfFinding(finding: Finding, options: TraceOptions, at: number): TelemetrySpan {
  const { conversationId, content } = options;
  return {
    key: `${conversationId} ${finding.rule} ${finding.place.rootId}`,
    name: "finding",
    startedAt: at,
    endedAt: at,
    attributes: { "gen_ai.conversation.id": conversationId, "turnscope.turn": finding.turn },
    events: [eventOf(finding, content)],
    children: [],
  };
}

const findingsByEntry = derived((conversation: Conversation): Map<number, Finding[]> => {
  const found = new Map<number, Finding[]>();
  for (const finding of findingsOf(conversation, { pins: [] }))
    for (const id of new Set([finding.place.rootId, ...finding.rootIds]))
      found.set(id, [...(found.get(id) ?? []), finding]);
  return found;
});

/** A page of the turns and compactions that have ended, and of any other entry that has a finding. */
export function telemetryOf(
  conversation: Conversation,
  { from, ...options }: TraceOptions & { from: number },
): { traces: TelemetrySpan[]; next?: number } {
  const findings = findingsByEntry(conversation);
  const next = from + ENTRIES_PER_PAGE;
  const traces = conversation.entries
    .slice(from, next)
    .filter((entry) => isTraced(entry, findings.get(entry.id) ?? []))
    .map((entry) => traceOfEntry(entry, findings.get(entry.id) ?? [], options));
  return { traces, next: next < conversation.entries.length ? next : undefined };
}
