import type { ReactElement, ReactNode } from "react";
import type { AuditSummary } from "../../lifecycle/analysis/compactions/audits.ts";
import type { Compaction } from "../../lifecycle/analysis/compactions/compactions.ts";
import type { CompactionEffect } from "../../lifecycle/analysis/views/compaction-effect.ts";
import type { Survival } from "../../lifecycle/analysis/views/facts.ts";
import { describeCost } from "../../lifecycle/domain/totals.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { Term } from "../common/Term.tsx";
import { update } from "../store.ts";
import "./compaction.css";

// The pieces that the overview and the Compaction pane both tell a compaction with.

const PIN_FATES: Record<CompactionEffect["pins"][number]["fate"], [words: string, tone: string]> = {
  kept: ["Kept", "kept"],
  summary: ["Kept in the summary", "kept"],
  lost: ["Lost", "lost"],
  unknown: ["Perhaps in the encrypted summary", "unknown"],
};

/** The provider's counts, or else ours of the conversation alone. An estimate has the instructions in it too. */
function sizesOf({ layers }: Compaction, audit: AuditSummary): { before: number; after: number } {
  const saving = layers.find(({ spanId }) => spanId === audit.spanId)?.saving;
  return (!audit.isProviders && saving) || { before: audit.tokensBefore, after: audit.tokensAfter };
}

export function Freed({ compaction, audit }: { compaction: Compaction; audit: AuditSummary }): ReactElement {
  const { before, after } = sizesOf(compaction, audit);
  const share = before > 0 ? Math.round((1 - after / before) * 100) : 0;
  const verdict = share > 0 ? `freed ${audit.encrypted ? "at most " : ""}${share}%` : "freed nothing";
  return (
    <div className={`freed tone-${audit.backend === "engine" ? "engine" : "native"}-summary`}>
      <span>
        {audit.estimated && "About "}
        {formatCount(before)} → {formatCount(after)} tokens{audit.encrypted && " and an encrypted summary"}
      </span>
      <strong>{verdict}</strong>
      <i>
        <i style={{ width: `${Math.min(100, 100 - share)}%` }} />
      </i>
    </div>
  );
}

export function PinFates({ pins }: Pick<CompactionEffect, "pins">): ReactNode {
  return pins.map(({ text, fate }) => (
    <p key={text} className={`pin-fate tone-${PIN_FATES[fate][1]}`} title={text}>
      {PIN_FATES[fate][0]}: <code className="clip">{text}</code>
    </p>
  ));
}

export function Counts({ counts }: Pick<CompactionEffect, "counts">): ReactNode {
  return Object.entries(counts).map(
    ([fate, count]) =>
      count > 0 && (
        <span key={fate} className={`badge tone-${fate}`}>
          {formatCount(count)} <Term>{fate}</Term>
        </span>
      ),
  );
}

/** The names, paths and numbers that a layer no longer has, those that matter first. Each leads to its trace. */
export function LostFacts({ facts, audit, most }: { facts: Survival; audit: AuditSummary; most: number }): ReactNode {
  const lost = facts.losses.slice(0, most);
  const more = facts.kinds.reduce((total, { before, inLayer }) => total + before - inLayer, -lost.length);
  return (
    lost.length > 0 && (
      <p className="lost-facts">
        <span className="muted">{audit.encrypted ? "Gone, unless the summary has it" : "Gone"}:</span>
        {lost.map(({ text, why }) => (
          <button
            key={text}
            type="button"
            title={`Trace ${text}`}
            onClick={() => update({ tab: "pins", traced: text })}
          >
            <code className="clip">{text}</code>
            {why === "needed" && <small className="tone-warning"> needed later</small>}
          </button>
        ))}
        {more > 0 && <span className="muted">and {formatCount(more)} more</span>}
      </p>
    )
  );
}

export function Price({ calls, next }: Pick<CompactionEffect, "calls" | "next">): ReactNode {
  const line = (term: string, spent: CompactionEffect["calls"]): ReactNode =>
    spent && (
      <>
        <dt>
          <Term>{term}</Term>
        </dt>
        <dd>
          {spent.uncounted === spent.requests
            ? "not counted"
            : `${plural(spent.inputTokens, "token")}, ${spent.cachedTokens > 0 ? formatCount(spent.cachedTokens) : "none"} cached`}
          {spent.unpriced < spent.requests && `, ${describeCost(spent)}`}
        </dd>
      </>
    );
  return (
    (calls ?? next) && (
      <dl className="price">
        {line("Summary call", calls)}
        {line("Next request", next)}
      </dl>
    )
  );
}
