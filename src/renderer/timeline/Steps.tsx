import { Check, Ellipsis, GitBranch, Pause, X } from "lucide-react";
import { useEffect, useRef, type ReactElement } from "react";
import type { StepView } from "../../lifecycle/analysis/views/steps.ts";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { formatDuration, plural } from "../../lifecycle/support/basics.ts";
import { Button } from "../common/buttons.tsx";
import { meaningOf } from "../common/terms.ts";
import { useConversation } from "../queries.ts";
import { showDialog, update, useStore } from "../store.ts";

const ICONS = { ok: Check, failed: X, running: Ellipsis, paused: Pause };
const INDENT_PX = 14;
const INSTANTS = new Set<StepView["kind"]>(["log", "retry"]);

export function Steps({ status, entry }: { status: SessionStatus; entry: TimelineEntry }): ReactElement {
  const { id: rootId, turn, status: progress } = entry;
  const isFile = useStore((state) => state.app?.file !== undefined);
  const { steps = [], total = 0 } = useConversation(status.id, "steps", { rootId }).data ?? {};
  const list = useRef<HTMLDivElement>(null);
  const hasSteps = total > 0;
  // The newest entry has room to reach the top only once its steps are there.
  useEffect(() => {
    list.current?.closest("article")?.scrollIntoView({ block: "start" });
  }, [hasSteps, progress]);
  const selectedSpan = useStore((state) => state.selection.spanId);
  const { foreground = [], background = [] } = Object.groupBy(steps, (step) =>
    step.background ? "background" : "foreground",
  );

  const row = ({ id, kind, detail, depth, status: outcome, durationMs, logCount }: StepView): ReactElement => {
    const state = id === status.pause?.spanId ? "paused" : outcome;
    const Icon = ICONS[state];
    return (
      <Button
        key={id}
        label={[kind, detail].filter(Boolean).join(" · ")}
        group="Steps"
        className={`line step ${state}`}
        aria-current={id === selectedSpan}
        run={() => update({ selection: { rootId, spanId: id }, tab: "step" })}
      >
        <Icon size={13} aria-label={state} style={{ marginLeft: depth * INDENT_PX }} />
        <span title={meaningOf(kind)}>{kind}</span>
        <span className="muted clip grow">
          {[detail, logCount > 0 && plural(logCount, "log")].filter(Boolean).join(" · ")}
        </span>
        {durationMs !== undefined && !INSTANTS.has(kind) && <small>{formatDuration(durationMs)}</small>}
      </Button>
    );
  };

  return (
    <div ref={list} className="steps">
      <section aria-label="Steps">{foreground.map(row)}</section>
      {background.length > 0 && (
        <section aria-label="Background">
          <small className="lane">Background</small>
          {background.map(row)}
        </section>
      )}
      {total > steps.length && <small className="lane">… and {plural(total - steps.length, "more step")}</small>}
      {turn && !isFile && (
        <Button label="Go on from here…" className="line step onward" run={() => showDialog({ kind: "go-on", entry })}>
          <GitBranch size={13} /> Go on from here…
        </Button>
      )}
    </div>
  );
}
