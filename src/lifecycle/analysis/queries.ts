import type { AssembleResult } from "../domain/engine/contract.ts";
import type { Pricing } from "../domain/pricing.ts";
import type { ViewLink } from "../domain/views/link.ts";
import { diffTexts, type Diff } from "../support/diff.ts";
import { compactionsOf, type Compaction } from "./compactions/compactions.ts";
import { contextSummary } from "./context/context-entries.ts";
import type { Conversation, Entry } from "./conversation/conversation.ts";
import { examination, findingsOf } from "./examination.ts";
import { contextOf } from "./held/evidence.ts";
import { pinTrails } from "./held/trail.ts";
import { billOf, goingRatesOf, type SessionBill } from "./ledger/session-bill.ts";
import { telemetryOf } from "./telemetry/traces.ts";
import { actionsOf, completionsOf } from "./views/actions.ts";
import { anatomyOf, type Anatomy } from "./views/anatomy.ts";
import { auditListing } from "./views/audit-listing.ts";
import { chatImages, wholeChatOf } from "./views/chat.ts";
import { compactionEffect } from "./views/compaction-effect.ts";
import { costsOf } from "./views/costs.ts";
import { factSurvival } from "./views/facts.ts";
import { followMessage } from "./views/follow.ts";
import { footprintOf } from "./views/footprint.ts";
import { contextMap } from "./views/map/context-map.ts";
import { overviewOf } from "./views/overview.ts";
import { pluginLogOf } from "./views/plugin-log.ts";
import { requestChange } from "./views/request-change.ts";
import { inRequest, largestRequest, requestsOf } from "./views/requests.ts";
import { rowDetail, rowPage } from "./views/rows.ts";
import { search } from "./views/search.ts";
import { spanView, stepsOf } from "./views/steps.ts";
import { timeline } from "./views/timeline.ts";
import { traceOf } from "./views/trace.ts";
import { recordedTranscript } from "./views/transcript.ts";
import { turnText } from "./views/turn-text.ts";

/** A view of one entry, as a query that names it. `absent` answers for an entry that is not there. */
function ofEntry<Args extends object, T>(
  view: (entry: Entry, args: Args) => T,
  absent: NoInfer<T>,
): (conversation: Conversation, args: Args & { rootId: number }) => T {
  return (conversation, args) => {
    const entry = conversation.entry(args.rootId);
    return entry ? view(entry, args) : absent;
  };
}

/** Everything that can be asked of a conversation. None of it changes what was recorded. */
export const queries = {
  timeline,
  overview: overviewOf,
  contextMap,
  steps: ofEntry(stepsOf, { total: 0, steps: [] }),
  span: spanView,
  context: ofEntry(contextSummary, undefined),
  rows: rowPage,
  row: rowDetail,
  compactions: (conversation: Conversation): Compaction[] => compactionsOf(conversation),
  auditEntries: auditListing,
  compactionEffect,
  facts: factSurvival,
  pins: pinTrails,
  trace: traceOf,
  telemetry: telemetryOf,
  findings: findingsOf,
  examination,
  requests: ofEntry(requestsOf, []),
  inRequest: ofEntry(inRequest, undefined),
  largestRequest: ofEntry(largestRequest, undefined),
  requestChange,
  follow: followMessage,
  search,
  costs: costsOf,
  bill: (conversation: Conversation): SessionBill & { rates?: Pricing } => ({
    ...billOf(conversation),
    rates: goingRatesOf(conversation),
  }),
  footprint: footprintOf,
  pluginLog: pluginLogOf,
  actions: actionsOf,
  completions: completionsOf,
  turnText,
  chatImages,
  wholeChat: ofEntry(wholeChatOf, []),
  recordedTranscript,

  anatomy(conversation: Conversation, { spanId }: { spanId: number }): Anatomy | undefined {
    const found = conversation.find(spanId, "request");
    return found && anatomyOf(found.entry, found.step);
  },

  /** When each message that a turn took was sent, and each command that had to wait. */
  sentTimes: ({ entries }: Conversation): number[] =>
    entries
      .flatMap((entry) => entry.steps("turn", "chat", "command", "compaction"))
      .flatMap(({ input }) => input.sentAt ?? []),

  /** The Codex threads that the session began, with those of its sub-agents. */
  startedThreads: (conversation: Conversation): string[] => [
    ...conversation.steps("thread").flatMap(({ output }) => (output?.action === "started" && output.threadId) || []),
    ...conversation.steps("request").flatMap(({ input }) => input.agentThreadId ?? []),
  ],

  /** Where `turnscope check` found this session at fault. */
  fault: (conversation: Conversation): ViewLink | undefined => conversation.ofKind("check").at(-1)?.root.output?.fault,

  /** What shows a turn's context, and what that leaves in doubt. */
  evidence: ofEntry((entry) => {
    const context = entry.is("turn") ? contextOf(entry) : undefined;
    return context && { evidence: context.evidence, doubt: context.doubt?.cause };
  }, undefined),

  /** What the turn's commitTurn was given. */
  commit: ofEntry((entry) => entry.last("commitTurn")?.input, undefined),

  assembly: (conversation: Conversation, { spanId }: { spanId: number }): AssembleResult | undefined =>
    conversation.find(spanId, "assemble")?.step.output,

  /** This conversation's side of a turn against another's, given as its `turnText`. */
  diff(conversation: Conversation, args: Parameters<typeof turnText>[1] & { against: string }): Diff | undefined {
    const own = turnText(conversation, args);
    return own === undefined ? undefined : diffTexts(args.against, own);
  },
};

export type QueryName = keyof typeof queries;
export type QueryArgs<Name extends QueryName> =
  Parameters<(typeof queries)[Name]> extends [Conversation, infer Args] ? Args : undefined;
export type QueryResult<Name extends QueryName> = ReturnType<(typeof queries)[Name]>;
