import type { AssembleResult } from "../../../domain/engine/contract.ts";
import { toolCallsOf } from "../../../domain/engine/messages.ts";
import { usableTokens } from "../../../domain/projection/limits.ts";
import type { Recording } from "../../../domain/source.ts";
import type { Span } from "../../../domain/spans.ts";
import type { ViewLink } from "../../../domain/views/link.ts";
import { formatCount, head, sum } from "../../../support/basics.ts";
import { countTokens } from "../../../support/tokens.ts";
import { auditEntries, turnAfter, type Compaction } from "../../compactions/compactions.ts";
import { freedLittle } from "../../compactions/layers.ts";
import { outlookAfter } from "../../compactions/outlook.ts";
import { pinTrails } from "../../compactions/pins.ts";
import type { Saving } from "../../compactions/saving.ts";
import { quote, tally, tokensIn } from "../../context/messages.ts";
import { perEndedSpan } from "../../conversation/derived.ts";
import { mirroredOf } from "../../conversation/entry.ts";
import { atStep, type SessionRule } from "../evidence.ts";
import type { Hit } from "../finding.ts";

const LOOP_LENGTH = 3;
const MAX_SUMMARY_SHARE = 0.8;
/** A few short messages cannot be summarized into much less. */
const MIN_SOURCE_CHARS = 600;
/** In an assembly or a thread with less conversation than this, a fair summary may outweigh what it replaces. */
const MIN_ASSEMBLY_TOKENS = 500;
const MIN_THREAD_TOKENS = 4000;
const RECOGNISABLE_CHARS = 48;
const TRUNCATION_MARKER = /\[[^\]\n]{0,40}\b(?:truncated|fallback summary)\b[^\]\n]{0,60}\]/i;

const sizeOf = (assembly: AssembleResult | undefined): number | undefined =>
  assembly && tokensIn(assembly.messages) + countTokens(assembly.systemPromptAddition ?? "");

const atAudit = (rootId: number, spanId?: number): ViewLink => ({ rootId, spanId, view: "compaction" });

/** What one call to the engine's `compact` claimed, beside what the assemblies around it show. */
interface Attempt {
  span: Span<"compact">;
  compacted: boolean;
  reason: string;
  forced: boolean;
  budget: number;
  ownsCompaction?: boolean;
  delegated: boolean;
  claimed: { before?: number; after?: number };
  counted: { before?: number; after?: number };
  /** It did replace messages, of which there were too few to gain by it. */
  hadLittleToFree: boolean;
}

function attemptOf(recording: Recording, span: Span<"compact">): Attempt | undefined {
  const outcome = recording.output(span);
  if (!outcome) return undefined;
  const { rootId } = span;
  const { force, tokenBudget } = recording.input(span) as { force?: boolean; tokenBudget?: number };
  const assemblies = recording.spans({ kinds: ["assemble"], rootId });
  const numeric = (value: unknown): number | undefined => (typeof value === "number" && value > 0 ? value : undefined);
  const engine = recording.output(recording.last("engine", rootId));
  const before = recording.output(assemblies.findLast(({ id }) => id < span.id));
  const isSmall = before !== undefined && tokensIn(before.messages) < MIN_ASSEMBLY_TOKENS;
  return {
    span,
    compacted: outcome.compacted,
    reason: typeof outcome.reason === "string" ? ` (${quote(outcome.reason)})` : "",
    forced: force === true,
    budget: tokenBudget ?? Infinity,
    ownsCompaction: engine && engine.info.ownsCompaction === true,
    delegated: recording
      .spans({ kinds: ["native-compaction"], rootId })
      .some((each) => recording.input(each).delegated),
    claimed: { before: numeric(outcome.result?.tokensBefore), after: numeric(outcome.result?.tokensAfter) },
    counted: {
      before: sizeOf(before),
      after: sizeOf(recording.output(assemblies.find(({ id }) => id > span.id))),
    },
    hadLittleToFree: isSmall && (auditEntries(recording, span.id) ?? []).some(({ fate }) => fate === "dropped"),
  };
}

function emptyCompaction(attempt: Attempt): Hit | undefined {
  const { span, compacted, delegated, claimed, counted, ownsCompaction, hadLittleToFree } = attempt;
  const noDrop = [counted, claimed].find(({ before, after }) => before && after !== undefined && after >= before);
  if (!compacted || delegated || hadLittleToFree || !noDrop) return undefined;
  return {
    rule: "empty-compaction",
    severity: "error",
    // Without an engine on record, the compaction came with an imported file.
    blame: ownsCompaction === undefined ? "input" : "engine",
    message: `The engine reported a compaction, but ${noDrop === counted ? "its assembly went" : "by its own figures it went"} from ${formatCount(noDrop.before ?? 0)} to ${formatCount(noDrop.after ?? 0)} tokens.`,
    fix: "Return compacted: false unless the next assembly is smaller. A false success uses up the host's attempts to recover.",
    place: atAudit(span.rootId, span.id),
  };
}

function declinedUnderPressure({
  span,
  compacted,
  forced,
  reason,
  budget,
  claimed,
  counted,
  ownsCompaction,
}: Attempt): Hit | undefined {
  const tokens = counted.after ?? counted.before ?? 0;
  if (compacted || !forced || !ownsCompaction || tokens <= usableTokens(budget)) return undefined;
  const own = claimed.before ? `, ${formatCount(claimed.before)} by its own count,` : "";
  return {
    rule: "declined-under-pressure",
    severity: "warning",
    blame: "engine",
    message: `The engine declined a forced compaction${reason} with an assembly of ${formatCount(tokens)} tokens${own} against a usable budget of ${formatCount(usableTokens(budget))}.`,
    fix: "Compact whenever force is true, and measure against the host's tokenBudget and currentTokenCount.",
    place: atStep(span),
  };
}

function nobodyCompacts({ span, compacted, reason, ownsCompaction, delegated }: Attempt): Hit | undefined {
  if (compacted || delegated || ownsCompaction !== false) return undefined;
  return {
    rule: "nobody-compacts",
    severity: "warning",
    blame: "engine",
    message: `The engine does not own compaction, yet its compact neither compacted${reason} nor delegated, so nothing can recover from an overflow.`,
    fix: "Return delegateCompactionToRuntime(params) from compact, or set ownsCompaction and compact yourself.",
    place: atStep(span),
  };
}

const attemptHits = perEndedSpan((recording, root: Span): Hit[] =>
  recording
    .spans({ kinds: ["compact"], rootId: root.id })
    .flatMap((span) => attemptOf(recording, span) ?? [])
    .flatMap((attempt) =>
      [emptyCompaction, declinedUnderPressure, nobodyCompacts].flatMap((rule) => rule(attempt) ?? []),
    ),
);

const compactCalls: SessionRule = ({ recording }) =>
  [...new Set(recording.spans({ kinds: ["compact"] }).map(({ rootId }) => rootId))]
    .flatMap((id) => recording.spans({ id }))
    .filter(({ endedAt }) => endedAt !== null)
    .flatMap((root) => attemptHits(recording, root));

/** What Codex freed does not matter in a thread that the next turn does not use. */
function isLeftBehind(recording: Recording, compaction: Compaction): boolean {
  if (compaction.trigger === "auto" || compaction.inFile) return false;
  const next = turnAfter(recording, compaction);
  const opened = next && recording.output(recording.last("thread", next.id));
  if (opened) return opened.action === "started";
  const [root] = recording.spans({ id: compaction.rootId, kinds: ["compaction"] });
  return (root && outlookAfter(recording, root)?.leavesThread) ?? false;
}

function emptyThreadHit({ before, after, encrypted, projections, reported }: Saving, place: ViewLink): Hit {
  const change = (from: number, to: number): string => `from ${formatCount(from)} to ${formatCount(to)} tokens`;
  const summary = encrypted ? " plus an encrypted summary" : "";
  const requests = reported
    ? `, and its requests ${change(reported.before, reported.after)} as the provider counts`
    : "";
  const isProjected = projections > after / 2;
  const survivors = isProjected
    ? `${formatCount(projections)} are earlier projections, which it keeps as user messages`
    : "what is left is the user's messages, which it keeps, and the summary";
  return {
    rule: "empty-compaction",
    severity: "warning",
    blame: isProjected ? "projection" : "codex",
    subject: "thread",
    weight: before,
    message: `Codex's compaction freed less than a tenth: the thread's conversation went ${change(before, after)}${summary}${requests}; ${survivors}.`,
    fix: isProjected
      ? "Project with thread_bootstrap and change the epoch when you compact, or use the structured projection."
      : "Compacting again will not help. Start over with /new, or use an engine that compacts and begins a new thread.",
    place,
  };
}

const emptyThreadCompaction: SessionRule = ({ recording, compactions }) =>
  compactions.flatMap((compaction) =>
    compaction.layers.flatMap(({ layer, spanId, saving }) => {
      const isEmpty = layer === "codex" && saving && saving.before >= MIN_THREAD_TOKENS && freedLittle(saving);
      return isEmpty && !isLeftBehind(recording, compaction)
        ? [emptyThreadHit(saving, atAudit(compaction.rootId, spanId))]
        : [];
    }),
  );

/** Why a new summary is no summary, if it is not. `since` is the span of the summary before it. */
const flawOfSummary = perEndedSpan((recording, span: Span, since, summary: string): string | undefined => {
  const marker = TRUNCATION_MARKER.exec(summary)?.[0];
  if (marker) return `is text that was cut off, marked ${marker}`;
  if (!recording.last("engine", span.rootId)) return undefined;

  // An engine may have had a summary written some turns before it puts it to use.
  const wroteIt = (call: Span<"llm">): boolean => {
    const text = recording.output(call)?.text.trim();
    return Boolean(text && (call.id > Number(since) || summary.includes(head(text, RECOGNISABLE_CHARS))));
  };
  const calls = recording.spans({ kinds: ["llm"] }).filter(({ startedAt }) => startedAt <= (span.endedAt ?? Infinity));
  if (!calls.some(wroteIt)) return "came without a successful model call through the host";

  const replaced = (auditEntries(recording, span.id) ?? []).filter(({ fate }) => fate === "dropped");
  const source = sum(replaced, ({ item }) => item.text.length);
  const share = summary.length / source;
  return source >= MIN_SOURCE_CHARS && share > MAX_SUMMARY_SHARE
    ? `is ${Math.round(share * 100)}% as long as the ${formatCount(source)} characters that it replaces`
    : undefined;
});

const notASummary: SessionRule = ({ recording, compactions }) => {
  let since = 0;
  return compactions.flatMap(({ rootId, audits }) =>
    audits.flatMap(({ spanId, backend, summary }): Hit[] => {
      const [span] =
        summary && backend === "engine" ? recording.spans({ id: spanId, kinds: ["compact", "assemble"] }) : [];
      if (!span || !summary) return [];
      const flaw = flawOfSummary(recording, span, String(since), summary);
      since = spanId;
      if (!flaw) return [];
      return [
        {
          rule: "not-a-summary",
          severity: "warning",
          blame: recording.last("engine", rootId) ? "engine" : "input",
          message: `The new summary of ${formatCount(summary.length)} characters ${flaw}.`,
          fix: "Give the engine a model that works, and have it fail the compaction rather than store raw text.",
          place: atAudit(rootId, spanId),
        },
      ];
    }),
  );
};

/** Runs of automatic compactions by one layer, each in the turn of the one before or in the next. */
function runsOf(compactions: Compaction[]): Compaction[][] {
  const runs: Compaction[][] = [];
  for (const compaction of compactions) {
    const run = runs.at(-1);
    if (run && compaction.turn - (run.at(-1)?.turn ?? 0) <= 1) run.push(compaction);
    else runs.push([compaction]);
  }
  return runs.filter(({ length }) => length >= LOOP_LENGTH);
}

const toolCallsIn = perEndedSpan((recording, root: Span): string[] =>
  mirroredOf(recording, root.id)
    .flatMap(toolCallsOf)
    .map((call) => head(`${call.name} ${JSON.stringify(call.arguments)}`, 400)),
);

const compactionLoop: SessionRule = ({ recording, compactions }) => {
  const automatic = compactions.filter(({ trigger, compacted }) => trigger === "auto" && compacted);
  const byLayer = Map.groupBy(automatic, ({ audits }) => (audits[0]?.backend === "engine" ? "engine" : "codex"));
  return [...byLayer].flatMap(([blame, ofLayer]) =>
    runsOf(ofLayer).map((run): Hit => {
      const [first, last] = [run[0], run.at(-1)] as [Compaction, Compaction];
      const roots = [...new Set(run.map(({ rootId }) => rootId))].flatMap((id) => recording.spans({ id }));
      const calls = tally(roots.flatMap((root) => toolCallsIn(recording, root)));
      const [repeated, times = 0] = [...calls].find(([, count]) => count >= LOOP_LENGTH) ?? [];
      const turns = first.turn === last.turn ? `turn ${last.turn}` : `turns ${first.turn} to ${last.turn}`;
      return {
        rule: "compaction-loop",
        severity: "warning",
        blame,
        weight: run.length * (1 + times),
        message:
          `${blame === "engine" ? "The engine" : "Codex"} compacted ${run.length} times in ${turns}` +
          (repeated ? `, and the agent made the same call ${times} times: ${quote(repeated)}.` : "."),
        fix: "What is left after a compaction is too near the limit. Raise the limit, or keep less.",
        place: atAudit(last.rootId, last.audits[0]?.spanId),
      };
    }),
  );
};

const pinnedFactLost: SessionRule = ({ recording, pins, turns }) =>
  pinTrails(recording, { pins }).flatMap(({ text, turns: trail }): Hit[] => {
    const {
      turn,
      goneSince,
      lostBy = "engine",
    } = trail.find(({ state, upcoming }) => state === "gone" && !upcoming) ?? {};
    const root = turns.find((each) => each.turn === turn);
    if (!root) return [];
    return [
      {
        rule: "pinned-fact-lost",
        severity: "warning",
        blame: lostBy,
        subject: text,
        message: `The pinned text ${quote(text)} has not reached the model since ${goneSince}.`,
        fix: "Name it in the instructions of /compact, or have the engine carry it in systemPromptAddition.",
        place: { rootId: root.id, view: "pins" },
      },
    ];
  });

export const COMPACTION_RULES = [compactCalls, emptyThreadCompaction, notASummary, compactionLoop, pinnedFactLost];
