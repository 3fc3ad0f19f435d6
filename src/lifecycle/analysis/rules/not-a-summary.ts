import type { Step } from "../../domain/source.ts";
import { formatCount, head } from "../../support/basics.ts";
import { perCut, sizesOf, type Cut } from "../findings/cuts.ts";
import type { Hit } from "../findings/finding.ts";
import { reachedOwnServer } from "../findings/plugin-logs.ts";
import type { Rule } from "../findings/rule.ts";

const MAX_SUMMARY_SHARE = 0.8;
/** A few short messages cannot be summarized into much less. */
const MIN_SOURCE_BYTES = 600;
const RECOGNISABLE_CHARS = 48;
const TRUNCATION_MARKER = /\[[^\]\n]{0,40}\b(?:truncated|fallback summary)\b[^\]\n]{0,60}\]/i;

/** An engine may have had a summary written some turns before it puts it to use. */
function wasWrittenByModel({ entry, step, previous }: Cut, summary: string): boolean {
  let earlier = previous;
  while (earlier && !earlier.summary()) earlier = earlier.previous;
  const wroteIt = (call: Step<"llm">): boolean => {
    const text = call.output?.text.trim();
    return Boolean(text && (call.id > (earlier?.step.id ?? 0) || summary.includes(head(text, RECOGNISABLE_CHARS))));
  };
  return entry.conversation.steps("llm").some((call) => call.startedAt <= (step.endedAt ?? Infinity) && wroteIt(call));
}

/** Why a new summary is no summary, if it is not. */
function flawOf(cut: Cut, summary: string): string | undefined {
  const marker = TRUNCATION_MARKER.exec(summary)?.[0];
  if (marker) return `is text that was cut off, marked ${marker}`;
  if (
    cut.entry.engine &&
    cut.entry.conversation.has("host") &&
    !wasWrittenByModel(cut, summary) &&
    !reachedOwnServer(cut.entry.conversation)
  )
    return "came without a successful model call, through the host or to a server of the plugin's own";
  const bytes = Buffer.byteLength(summary);
  if (bytes < MIN_SOURCE_BYTES * MAX_SUMMARY_SHARE) return undefined;
  const source = sizesOf(cut).dropped;
  const share = bytes / source;
  return source >= MIN_SOURCE_BYTES && share > MAX_SUMMARY_SHARE
    ? `is ${Math.round(share * 100)}% as long as the ${formatCount(source)} bytes that it replaces`
    : undefined;
}

export const notASummary: Rule = {
  id: "not-a-summary",
  version: 3,
  needs: [],
  scope: "compaction",
  check: perCut((cut): Hit | undefined => {
    const summary = cut.step.kind === "native-compaction" ? null : cut.summary();
    const flaw = summary && flawOf(cut, summary);
    if (!flaw) return undefined;
    return {
      severity: "warning",
      blame: cut.blame,
      message: `The new summary of ${formatCount(summary.length)} characters ${flaw}.`,
      fix: "Give the engine a model that works, and have it fail the compaction rather than store raw text.",
      place: cut.place,
    };
  }),
};
