import type { Step } from "../../domain/source.ts";
import { formatCount, head, sum } from "../../support/basics.ts";
import { auditOf, type AuditedStep } from "../compactions/audits.ts";
import { compactionsOf } from "../compactions/compactions.ts";
import type { Entry } from "../conversation/conversation.ts";
import { derived } from "../conversation/derived.ts";
import type { Hit } from "../findings/finding.ts";
import { atAudit } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

const MAX_SUMMARY_SHARE = 0.8;
/** A few short messages cannot be summarized into much less. */
const MIN_SOURCE_CHARS = 600;
const RECOGNISABLE_CHARS = 48;
const TRUNCATION_MARKER = /\[[^\]\n]{0,40}\b(?:truncated|fallback summary)\b[^\]\n]{0,60}\]/i;

interface NewSummary {
  step: AuditedStep;
  summary: string;
  /** The step of the summary before it. */
  since: number;
}

/** Why a new summary is no summary, if it is not. */
const flawOfSummary = derived(
  (entry: Entry, _key: string, { step, since, summary }: NewSummary): string | undefined => {
    const marker = TRUNCATION_MARKER.exec(summary)?.[0];
    if (marker) return `is text that was cut off, marked ${marker}`;
    if (!entry.engine) return undefined;

    // An engine may have had a summary written some turns before it puts it to use.
    const wroteIt = (call: Step<"llm">): boolean => {
      const text = call.output?.text.trim();
      return Boolean(text && (call.id > since || summary.includes(head(text, RECOGNISABLE_CHARS))));
    };
    const calls = entry.conversation.steps("llm").filter(({ startedAt }) => startedAt <= (step.endedAt ?? Infinity));
    if (!calls.some(wroteIt)) return "came without a successful model call through the host";

    const replaced = (auditOf(entry, step) ?? []).filter(({ fate }) => fate === "dropped");
    const source = sum(replaced, ({ item }) => item.text.length);
    const share = summary.length / source;
    return source >= MIN_SOURCE_CHARS && share > MAX_SUMMARY_SHARE
      ? `is ${Math.round(share * 100)}% as long as the ${formatCount(source)} characters that it replaces`
      : undefined;
  },
);

export const notASummary: Rule = {
  id: "not-a-summary",
  version: 1,
  needs: [],
  scope: "session",
  check({ conversation }) {
    let since = 0;
    return compactionsOf(conversation).flatMap(({ rootId, audits }) =>
      audits.flatMap(({ spanId, backend, summary }): Hit[] => {
        const found = summary && backend === "engine" ? conversation.find(spanId, "compact", "assemble") : undefined;
        if (!found || !summary) return [];
        const { entry, step } = found;
        const flaw = flawOfSummary(entry, `${since} ${spanId}`, { step, since, summary });
        since = spanId;
        if (!flaw) return [];
        return [
          {
            severity: "warning",
            blame: entry.engine ? "engine" : "input",
            message: `The new summary of ${formatCount(summary.length)} characters ${flaw}.`,
            fix: "Give the engine a model that works, and have it fail the compaction rather than store raw text.",
            place: atAudit(rootId, spanId),
          },
        ];
      }),
    );
  },
};
