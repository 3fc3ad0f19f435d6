import { useState, type ReactElement, type ReactNode } from "react";
import type { AuditSummary } from "../../lifecycle/analysis/compactions/audits.ts";
import type { Compaction } from "../../lifecycle/analysis/compactions/compactions.ts";
import { describeLayer } from "../../lifecycle/analysis/compactions/layers.ts";
import type { RowView } from "../../lifecycle/analysis/views/rows.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { Button } from "../common/buttons.tsx";
import { Segments, Select } from "../common/fields.tsx";
import { RowList } from "../common/RowList.tsx";
import { Empty, ErrorNotice, WhenReady } from "../common/states.tsx";
import { Term } from "../common/Term.tsx";
import type { Pane, Selected } from "../inspector/pane.ts";
import { useConversation } from "../queries.ts";
import { show, useStore } from "../store.ts";
import { AuditCard } from "./AuditCard.tsx";
import { layerName, whenOf } from "./naming.ts";

const open = ({ rootId, layers }: Compaction, spanId = layers[0]?.spanId): void =>
  show({ rootId, spanId, view: "compaction" });

/** The selected entry's compaction, or else the last one before it. */
function CompactionPane({ status, rootId, spanId }: Selected): ReactElement {
  const loaded = useConversation(status.id, "compactions", undefined);
  return (
    <WhenReady loaded={loaded}>
      {(compactions) => {
        const linked = compactions.findIndex(({ layers }) => layers.some((layer) => layer.spanId === spanId));
        const index = linked >= 0 ? linked : compactions.findLastIndex((each) => each.rootId <= rootId);
        const compaction = compactions[index];
        if (!compaction) return <NoneYet first={compactions[0]} />;
        const { ok, reason, layers, audits, inFile, policy } = compaction;
        const audit = audits.find((each) => each.spanId === spanId) ?? audits[0];
        const names = compactions.map((each, at) => `Compaction ${at + 1} of ${compactions.length}, ${whenOf(each)}`);
        return (
          <>
            <div className="bar">
              <Select
                label="Compaction"
                value={String(index)}
                options={Object.keys(names)}
                nameOf={(key) => names[Number(key)] ?? key}
                onChange={(key) => open(compactions[Number(key)] ?? compaction)}
              />
              {audit && audits.length > 1 && (
                <Segments
                  label="Layer"
                  value={String(audits.indexOf(audit))}
                  options={Object.keys(audits)}
                  nameOf={(key) => layerName(compaction, audits[Number(key)] ?? audit)}
                  onChange={(key) => open(compaction, audits[Number(key)]?.spanId)}
                />
              )}
              {!inFile && (
                <span className="muted">
                  <Term>Policy</Term>: {policy}
                </span>
              )}
            </div>
            {!ok && layers.every((each) => each.ok) && <ErrorNotice>The compaction failed: {reason}</ErrorNotice>}
            {layers.map((outcome) => (
              <p key={outcome.spanId} className={outcome.ok ? "muted" : "notice error"}>
                {describeLayer(outcome)}
              </p>
            ))}
            {audit && <Audit key={audit.spanId} {...{ status, compaction, audit }} />}
          </>
        );
      }}
    </WhenReady>
  );
}

function NoneYet({ first }: { first?: Compaction }): ReactElement {
  const isFile = useStore((state) => state.app?.file !== undefined);
  return first ? (
    <Empty title="Nothing had been compacted yet">
      <Button label={`Show the first compaction, ${whenOf(first)}`} className="link" run={() => open(first)} />
    </Empty>
  ) : (
    <Empty title="Nothing has been compacted">
      {isFile ? "This file records no compaction." : "Press /compact to see what is kept, cut, dropped and added."}
    </Empty>
  );
}

function Audit({
  status: { id: sessionId, pins },
  compaction,
  audit,
}: Pick<Selected, "status"> & { compaction: Compaction; audit: AuditSummary }): ReactElement {
  const [unfolded, setUnfolded] = useState(false);
  const effect = useConversation(sessionId, "compactionEffect", { spanId: audit.spanId, pins }).data;
  return (
    <>
      <AuditCard {...{ sessionId, compaction, audit, effect }} />
      <RowList
        sessionId={sessionId}
        list="audit"
        id={audit.spanId}
        label="Item by item, losses first"
        empty="There was nothing to compact."
        fromStart
        unfolded={unfolded}
        renderRow={beforeAndAfter}
        heading={
          <div className="audit-heading muted">
            <span className="row-mark" />
            <span className="audit-side">Before</span>
            <span className="audit-side">After</span>
          </div>
        }
      />
      {effect && effect.rewritten > 0 && (
        <Button
          label={`${unfolded ? "Fold away" : "Also list"} ${plural(effect.rewritten, "item")} of instructions, which Codex writes anew`}
          className="link quiet unfold"
          aria-expanded={unfolded}
          run={() => setUnfolded(!unfolded)}
        />
      )}
    </>
  );
}

function beforeAndAfter(
  { mark, role, preview: text, tokens = 0, tokensAfter = tokens, encrypted }: RowView,
  preview: ReactNode,
): ReactNode {
  const side = (present: boolean, size: number): ReactElement => (
    <span className="audit-side">
      {present && (
        <>
          <span className="row-role">{role}</span>
          <span className="row-text">{text ? preview : encrypted ? "(encrypted)" : "(nothing readable)"}</span>
          <span className="row-tokens">{encrypted ? "unknown" : formatCount(size)}</span>
        </>
      )}
    </span>
  );
  return (
    <>
      <span className="row-mark">
        <span className={`badge tone-${mark}`}>
          <Term>{mark ?? ""}</Term>
        </span>
      </span>
      {side(mark !== "added", tokens)}
      {side(mark !== "dropped", tokensAfter)}
    </>
  );
}

export const compactionPane: Pane = {
  id: "compaction",
  title: "Compaction",
  about: "The context before and after a compaction, and what was lost",
  findable: true,
  View: CompactionPane,
};
