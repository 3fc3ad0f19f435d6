import { useState, type ReactElement, type ReactNode } from "react";
import type { AuditSummary } from "../../lifecycle/analysis/compactions/audits.ts";
import type { Compaction } from "../../lifecycle/analysis/compactions/compactions.ts";
import { describeLayer } from "../../lifecycle/analysis/compactions/layers.ts";
import type { RowView } from "../../lifecycle/analysis/views/rows.ts";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { Segments, Select } from "../common/fields.tsx";
import { RowList } from "../common/RowList.tsx";
import { Empty, ErrorNotice, WhenReady } from "../common/states.tsx";
import { useConversation } from "../queries.ts";
import { AuditCard, LAYER_NAMES } from "./AuditCard.tsx";
import type { Pane } from "./pane.ts";

const describe = ({ trigger, turn, inFile }: Compaction, index: number): string =>
  `${index + 1}. ${trigger === "auto" ? "Automatic, in" : inFile ? "After" : "Manual, after"} turn ${turn}`;

/** The selected entry's compaction, or else the last one before it. */
function CompactionPane({
  sessionId,
  rootId,
  spanId,
}: {
  sessionId: string;
  rootId: number;
  spanId?: number;
}): ReactElement {
  const [chosen, setChosen] = useState<string>();
  const loaded = useConversation(sessionId, "compactions", undefined);
  return (
    <WhenReady loaded={loaded}>
      {(compactions) => {
        const linked = compactions.findIndex(({ audits }) => audits.some((audit) => audit.spanId === spanId));
        const nearest = compactions.findLastIndex((each) => each.rootId <= rootId);
        const index = Number(chosen ?? (linked >= 0 ? linked : Math.max(0, nearest)));
        const compaction = compactions[index];
        if (!compaction)
          return (
            <Empty title="Nothing has been compacted">
              Press /compact to see what is kept, cut, dropped and added.
            </Empty>
          );
        const names = compactions.map(describe);
        return (
          <>
            <div className="bar">
              <Select
                label="Compaction"
                value={String(index)}
                options={Object.keys(names)}
                nameOf={(key) => names[Number(key)] ?? key}
                onChange={setChosen}
              />
              {!compaction.inFile && <span className="muted">Policy: {compaction.policy}</span>}
            </div>
            <Audits key={index} sessionId={sessionId} compaction={compaction} />
          </>
        );
      }}
    </WhenReady>
  );
}

function Audits({ sessionId, compaction }: { sessionId: string; compaction: Compaction }): ReactElement {
  const { ok, reason, layers, audits } = compaction;
  const [layer, setLayer] = useState<AuditSummary["backend"]>();
  const listed = audits.find(({ backend }) => backend === layer) ?? audits[0];
  return (
    <>
      {!ok && layers.every((each) => each.ok) && <ErrorNotice>The compaction failed: {reason}</ErrorNotice>}
      {layers.map((outcome) => (
        <p key={outcome.spanId} className={`notice ${outcome.ok ? "info" : "error"}`}>
          {describeLayer(outcome)}
        </p>
      ))}
      <div className="side-by-side cards">
        {audits.map((audit) => (
          <AuditCard key={audit.spanId} sessionId={sessionId} audit={audit} />
        ))}
      </div>
      {listed && audits.length > 1 && (
        <Segments
          label="Layer"
          value={listed.backend}
          options={audits.map(({ backend }) => backend)}
          nameOf={(backend) => LAYER_NAMES[backend]}
          onChange={setLayer}
        />
      )}
      {listed && (
        <RowList
          sessionId={sessionId}
          list="audit"
          id={listed.spanId}
          label={`${LAYER_NAMES[listed.backend]}, item by item`}
          empty="There was nothing to compact."
          renderRow={beforeAndAfter}
          heading={
            <div className="audit-heading muted">
              <span className="row-mark" />
              <span className="audit-side">Before</span>
              <span className="audit-side">After</span>
            </div>
          }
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
        <span className={`badge tone-${mark}`}>{mark}</span>
      </span>
      {side(mark !== "added", tokens)}
      {side(mark !== "dropped", tokensAfter)}
    </>
  );
}

export const compactionPane: Pane<"compaction"> = {
  id: "compaction",
  title: "Compaction",
  findable: true,
  View: (selected) => <CompactionPane key={`${selected.rootId} ${selected.spanId}`} {...selected} />,
};
