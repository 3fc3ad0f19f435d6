import type { ReactElement, ReactNode } from "react";
import type { AuditSummary } from "../../lifecycle/analysis/compactions/audits.ts";
import { ACTORS, describeLayer, type LayerOutcome } from "../../lifecycle/analysis/compactions/layers.ts";
import type { OverviewCompaction } from "../../lifecycle/analysis/views/overview.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { Button } from "../common/buttons.tsx";
import { Counts, Freed, LostFacts, PinFates, Price } from "../compaction/Effect.tsx";
import { whenOf } from "../compaction/naming.ts";
import { useConversation } from "../queries.ts";
import { show } from "../store.ts";

const LISTED_FACTS = 5;

interface Props {
  status: SessionStatus;
  compaction: OverviewCompaction;
}

/** A card for each layer whose work reached the model. */
export function CompactionCards({ status, compaction }: Props): ReactNode {
  const { rootId, layers, audits, leavesThread, reason } = compaction;
  const isMoot = ({ layer, ok }: LayerOutcome): boolean => layer === "codex" && ok && leavesThread && layers.length > 1;
  if (layers.length === 0)
    return (
      <p className="card failure">
        The compaction {whenOf(compaction)} failed: {reason}
      </p>
    );

  return layers
    .filter((layer) => !isMoot(layer))
    .map((outcome) => {
      const { layer, spanId, ok } = outcome;
      const audit = audits.find((each) => each.spanId === spanId);
      const title = `${ACTORS[layer]}, ${whenOf(compaction)}`;
      return (
        <section key={spanId} className="card" aria-label={title}>
          <h3>
            <Button label={title} className="link quiet" run={() => show({ rootId, spanId, view: "compaction" })} />
          </h3>
          {(!audit || !ok || !outcome.compacted) && (
            <p className={ok ? "muted" : "failure"}>{describeLayer(outcome)}</p>
          )}
          {audit && <Audited {...{ status, compaction, audit }} />}
        </section>
      );
    });
}

function Audited({ status: { id, pins }, compaction, audit }: Props & { audit: AuditSummary }): ReactElement {
  const { spanId } = audit;
  const effect = useConversation(id, "compactionEffect", { spanId, pins }).data;
  const facts = useConversation(id, "facts", { spanId }).data;
  return (
    <>
      <Freed compaction={compaction} audit={audit} />
      {effect && <PinFates {...effect} />}
      <div className="bar">{effect && <Counts {...effect} />}</div>
      {facts && <LostFacts facts={facts} audit={audit} most={LISTED_FACTS} />}
      {effect && <Price {...effect} />}
    </>
  );
}
