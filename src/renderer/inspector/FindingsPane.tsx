import type { ReactElement } from "react";
import type { SessionStatus } from "../../lifecycle/session/session.ts";
import { Empty, WhenReady } from "../common/states.tsx";
import { useQuery } from "../common/use-query.ts";
import { update, type TabId } from "../store.ts";

/** Where the evidence for a rule is. Any other rule points at a step. */
const EVIDENCE: Record<string, TabId> = {
  "projection-loss": "context",
  "instruction-not-delivered": "instructions",
  "accumulating-context": "request",
  "empty-compaction": "compaction",
  "pinned-fact-lost": "pins",
};

export function FindingsPane({ status: { id, pins } }: { status: SessionStatus }): ReactElement {
  const loaded = useQuery(id, "findings", { pins });
  return (
    <WhenReady loaded={loaded}>
      {(findings) =>
        findings.length === 0 ? (
          <Empty title="No findings">
            Engine errors, lost instructions, lost pins and context that piles up would be listed here.
          </Empty>
        ) : (
          findings.map(({ rule, severity, message, turn, rootId, spanId }, index) => (
            <button
              key={index}
              type="button"
              className="line finding"
              onClick={() => update({ selection: { rootId, spanId }, tab: EVIDENCE[rule] ?? "step" })}
            >
              <span className="bar">
                <span className={`badge tone-${severity}`}>{severity}</span>
                <strong>{rule}</strong>
                {turn !== undefined && <span className="muted">turn {turn}</span>}
              </span>
              {message}
            </button>
          ))
        )
      }
    </WhenReady>
  );
}
