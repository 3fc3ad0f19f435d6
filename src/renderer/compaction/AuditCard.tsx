import type { ReactElement } from "react";
import type { AuditSummary } from "../../lifecycle/analysis/compactions/audits.ts";
import type { Compaction } from "../../lifecycle/analysis/compactions/compactions.ts";
import type { CompactionEffect } from "../../lifecycle/analysis/views/compaction-effect.ts";
import type { Survival } from "../../lifecycle/analysis/views/facts.ts";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { Term } from "../common/Term.tsx";
import { useConversation } from "../queries.ts";
import { Counts, Freed, LostFacts, PinFates, Price } from "./Effect.tsx";
import { layerName } from "./naming.ts";

const LISTED_FACTS = 12;

interface Props {
  sessionId: string;
  compaction: Compaction;
  audit: AuditSummary;
  effect?: CompactionEffect;
}

const count = (tokens?: number): string => (tokens === undefined ? "?" : formatCount(tokens));

/** One layer of a compaction: what it freed and lost, beside the summary that took its place. */
export function AuditCard({ sessionId, compaction, audit, effect }: Props): ReactElement {
  const { spanId, claimed, summary, encrypted } = audit;
  const facts = useConversation(sessionId, "facts", { spanId }).data;
  const name = layerName(compaction, audit);
  return (
    <section className="card audit-card" aria-label={name}>
      <header className="bar">
        <h3>
          <Term>{name}</Term>
        </h3>
        {effect && <Counts {...effect} />}
      </header>
      <div>
        <Freed compaction={compaction} audit={audit} />
        {effect && <PinFates {...effect} />}
        {facts && <LostFacts facts={facts} audit={audit} most={LISTED_FACTS} />}
        {effect && <Price {...effect} />}
        {claimed && (
          <dl className="price">
            <dt>
              <Term>Engine's claim</Term>
            </dt>
            <dd>
              {count(claimed.tokensBefore)} → {count(claimed.tokensAfter)} tokens
            </dd>
          </dl>
        )}
      </div>
      <div>
        <h4>In its place</h4>
        <pre className="block summary" tabIndex={0}>
          {encrypted
            ? "The provider encrypted the summary, so neither its text nor its size can be known."
            : (summary ?? "No summary was added.")}
        </pre>
      </div>
      {facts && facts.kinds.length > 0 && <Survivors facts={facts} />}
    </section>
  );
}

function Survivors({ facts: { kinds, turn, encrypted } }: { facts: Survival }): ReactElement {
  const lostFromRequest = kinds.flatMap(({ inRequest, lost }) => (inRequest === undefined ? [] : lost));
  return (
    <details>
      <summary className="muted">What survived, by kind</summary>
      <table aria-label="What survived">
        <thead>
          <tr>
            <th>Kind</th>
            <th>Before</th>
            <th>In this layer</th>
            <th>{turn ? `In request ${turn}` : "In the next request"}</th>
          </tr>
        </thead>
        <tbody>
          {kinds.map(({ kind, before, inLayer, inRequest }) => (
            <tr key={kind}>
              <th scope="row">{kind}</th>
              <td>{before}</td>
              <td>{inLayer}</td>
              <td>{inRequest ?? (turn ? "not captured" : "none yet")}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {lostFromRequest.length > 0 && (
        <p>
          Gone from request {turn}
          {encrypted && ", unless the encrypted summary has it"}: <code>{lostFromRequest.join(", ")}</code>
        </p>
      )}
    </details>
  );
}
