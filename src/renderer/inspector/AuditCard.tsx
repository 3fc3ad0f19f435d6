import type { ReactElement, ReactNode } from "react";
import type { AuditSummary } from "../../lifecycle/analysis/compactions/audits.ts";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { useConversation } from "../queries.ts";
import { Figures } from "./Figures.tsx";

export const LAYER_NAMES: Record<AuditSummary["backend"], string> = {
  engine: "Engine's assembly",
  "codex-app-server": "Codex's thread",
};

const change = (before?: number, after?: number): string =>
  [before, after].map((tokens) => (tokens === undefined ? "?" : formatCount(tokens))).join(" → ");

/** One layer of a compaction: its figures, its summary, and what it lost. */
export function AuditCard({ sessionId, audit }: { sessionId: string; audit: AuditSummary }): ReactElement {
  const { spanId, backend, tokensBefore, tokensAfter, claimed, counts, summary, encrypted, estimated } = audit;
  const facts = useConversation(sessionId, "facts", { spanId }).data;
  const kinds = facts?.kinds ?? [];
  const lostFromRequest = kinds.flatMap(({ inRequest, lost }) => (inRequest === undefined ? [] : lost));

  return (
    <section className="card" aria-label={LAYER_NAMES[backend]}>
      <div className="bar">
        <h3 className="grow">{LAYER_NAMES[backend]}</h3>
        {Object.entries(counts).map(
          ([fate, count]) =>
            count > 0 && (
              <span key={fate} className={`badge tone-${fate}`}>
                {count} {fate}
              </span>
            ),
        )}
      </div>
      <Figures
        figures={{
          [estimated ? "Tokens, estimated" : backend === "engine" ? "Tokens, counted" : "Tokens, with instructions"]:
            change(tokensBefore, tokensAfter) + (encrypted ? " + the summary" : ""),
          "Engine's claim": claimed && change(claimed.tokensBefore, claimed.tokensAfter),
        }}
      />
      <pre className="block summary" tabIndex={0}>
        {encrypted
          ? "The provider encrypted the summary, so neither its text nor its size can be known."
          : (summary ?? "No summary was added.")}
      </pre>
      {facts && facts.kinds.length > 0 && (
        <table aria-label="What survived">
          <thead>
            <tr>
              <th>What survived</th>
              <th>Before</th>
              <th>In this layer</th>
              <th>{facts.turn ? `In request ${facts.turn}` : "In the next request"}</th>
            </tr>
          </thead>
          <tbody>
            {facts.kinds.map(({ kind, before, inLayer, inRequest }) => (
              <tr key={kind}>
                <th scope="row">{kind}</th>
                <td>{before}</td>
                <td>{inLayer}</td>
                <td>{inRequest ?? (facts.turn ? "not captured" : "none yet")}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Lost from="this layer" facts={kinds.flatMap((kind) => kind.lostFromLayer)} encrypted={encrypted} />
      <Lost from={`request ${facts?.turn}`} facts={lostFromRequest} encrypted={facts?.encrypted} />
    </section>
  );
}

function Lost({ from, facts, encrypted }: { from: string; facts: string[]; encrypted?: boolean }): ReactNode {
  if (facts.length === 0) return null;
  return (
    <details>
      <summary>
        What is gone from {from}
        {encrypted && ", unless the encrypted summary has it"}
      </summary>
      <pre className="block">{facts.join("\n")}</pre>
    </details>
  );
}
