import type { Fate } from "../domain/audit.ts";
import type { AssembleResult } from "../domain/engine/contract.ts";
import { isEncryptedSummary } from "../domain/requests/items.ts";
import { isPartial } from "../domain/requests/responses.ts";
import type { Recording } from "../domain/source.ts";
import type { SpanInput } from "../domain/spans.ts";
import type { ViewLink } from "../domain/views/link.ts";
import { finderOf } from "../domain/views/presence.ts";
import { head } from "../support/basics.ts";
import { countTokens } from "../support/tokens.ts";
import { auditEntries, compactionsOf } from "./compactions/compactions.ts";
import { factSurvival } from "./compactions/facts.ts";
import { pinTrails } from "./compactions/pins.ts";
import { contextSummary } from "./context/context-entries.ts";
import { bodyOf, turnRequestsOf } from "./conversation/entry.ts";
import { examination, findingsOf } from "./examination.ts";
import { anatomyOf, reportedTokens } from "./requests/anatomy.ts";
import { segmentsOf } from "./requests/parts.ts";
import { requestChange } from "./requests/prefix.ts";
import { actionsOf, completionsOf } from "./views/actions.ts";
import { chatImages } from "./views/chat.ts";
import { costsOf } from "./views/costs.ts";
import { followMessage } from "./views/follow.ts";
import { rowDetail, rowPage } from "./views/rows.ts";
import { search } from "./views/search.ts";
import { spanView, stepsOf } from "./views/steps.ts";
import { timeline } from "./views/timeline.ts";
import { recordedTranscript } from "./views/transcript.ts";
import { diffTexts, turnText, type Diff } from "./views/turn-text.ts";

const AUDIT_PREVIEW_CHARS = 200;

export interface RequestListing extends Omit<SpanInput<"request">, "body"> {
  id: number;
  /** Only its newest items were stored. */
  partial?: boolean;
  error?: string;
  items?: number;
  bytes?: number;
  cacheKey?: string;
  inputTokens?: number;
  cachedTokens?: number;
}

/** Everything that can be asked of a recording. None of it changes what was recorded. */
export const queries = {
  timeline,
  steps: stepsOf,
  span: spanView,
  context: contextSummary,
  rows: rowPage,
  row: rowDetail,
  compactions: compactionsOf,
  facts: factSurvival,
  pins: pinTrails,
  findings: findingsOf,
  examination,
  anatomy: anatomyOf,
  requestChange,
  follow: followMessage,
  search,
  costs: costsOf,
  actions: actionsOf,
  completions: completionsOf,
  turnText,
  chatImages,
  recordedTranscript,

  requests: (recording: Recording, { rootId }: { rootId: number }): RequestListing[] =>
    recording.spans({ kinds: ["request"], rootId }).map((span) => {
      const { body, ...rest } = recording.input(span);
      const usage = recording.output(span)?.usage;
      const captured = body && {
        partial: isPartial(body),
        items: body.input.length,
        bytes: Buffer.byteLength(JSON.stringify(body)),
        cacheKey: body.prompt_cache_key,
      };
      return {
        id: span.id,
        ...rest,
        ...captured,
        error: span.error?.message,
        inputTokens: reportedTokens(recording, span),
        cachedTokens: usage?.cacheRead,
      };
    }),

  /** Which of `texts` some request of the turn holds. `unknown` says why one that was not found may yet be there. */
  inRequest(
    recording: Recording,
    { rootId, texts }: { rootId: number; texts: string[] },
  ): { found: boolean[]; unknown?: string } | undefined {
    const requests = turnRequestsOf(recording, rootId);
    const bodies = requests.flatMap((span) => bodyOf(recording, span) ?? []);
    if (bodies.length === 0) return undefined;
    const parts = bodies.flatMap(segmentsOf);
    const found = texts.map(finderOf).map((holds) => parts.some(({ text }) => holds(text)));
    if (bodies.some(({ input }) => input.some(isEncryptedSummary)))
      return { found, unknown: "it has an encrypted summary" };
    return { found, unknown: bodies.length < requests.length ? "not every request was captured" : undefined };
  },

  /** The size of the turn's largest request: the provider's count or, without one, ours. */
  largestRequest(recording: Recording, { rootId }: { rootId: number }): number | undefined {
    const sizes = turnRequestsOf(recording, rootId).flatMap(
      (span) => reportedTokens(recording, span) || (anatomyOf(recording, { spanId: span.id })?.counted ?? []),
    );
    return sizes.length > 0 ? Math.max(...sizes) : undefined;
  },

  /** When each message that a turn took was sent. */
  sentTimes: (recording: Recording): number[] =>
    recording.spans({ kinds: ["turn", "chat"] }).flatMap((span) => recording.input(span).sentAt ?? []),

  /** Where `turnscope check` found this session at fault. */
  fault: (recording: Recording): ViewLink | undefined =>
    recording.output(recording.spans({ kinds: ["check"] }).at(-1))?.fault,

  /** What the turn's commitTurn was given. */
  commit: (recording: Recording, { rootId }: { rootId: number }): object | undefined =>
    recording.spans({ kinds: ["commitTurn"], rootId }).map((span) => recording.input(span))[0],

  /** `tokens` is an entry's size before the compaction, or after it for one that was added. It leaves out what is `encrypted`. */
  auditEntries: (
    recording: Recording,
    { spanId }: { spanId: number },
  ): { fate: Fate; role: string; tokens: number; preview: string; encrypted?: true }[] =>
    (auditEntries(recording, spanId) ?? []).map(({ fate, item: { role, text, encrypted } }) => ({
      fate,
      role,
      tokens: countTokens(text),
      preview: head(text, AUDIT_PREVIEW_CHARS),
      ...(encrypted && { encrypted }),
    })),

  assembly: (recording: Recording, { spanId }: { spanId: number }): AssembleResult | undefined =>
    recording.output(recording.spans({ id: spanId, kinds: ["assemble"] })[0]),

  /** This recording's side of a turn against another's, given as its `turnText`. */
  diff(recording: Recording, args: Parameters<typeof turnText>[1] & { against: string }): Diff | undefined {
    const own = turnText(recording, args);
    return own === undefined ? undefined : diffTexts(args.against, own);
  },
};

export type QueryName = keyof typeof queries;
export type QueryArgs<Name extends QueryName> =
  Parameters<(typeof queries)[Name]> extends [Recording, infer Args] ? Args : undefined;
export type QueryResult<Name extends QueryName> = ReturnType<(typeof queries)[Name]>;
