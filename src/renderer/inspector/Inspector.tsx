import { useEffect, type KeyboardEvent, type ReactElement, type ReactNode } from "react";
import type { Examination } from "../../lifecycle/analysis/examination.ts";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { RowList } from "../common/RowList.tsx";
import { Empty } from "../common/states.tsx";
import { ReplayDiffs } from "../debugger/ReplayDiffs.tsx";
import type { Loaded } from "../loading.ts";
import { TextFind } from "../search/TextFind.tsx";
import { update, useStore, type TabId } from "../store.ts";
import { CompactionPane } from "./CompactionPane.tsx";
import { ContextPane, InstructionsPane } from "./ContextPane.tsx";
import "./inspector.css";
import { FindingsBadge, FindingsPane } from "./FindingsPane.tsx";
import { PinsPane } from "./PinsPane.tsx";
import { RequestPane } from "./RequestPane.tsx";
import { StepPane } from "./StepPane.tsx";
import { useArrival, useFindings } from "./use-session.ts";

interface Selected {
  status: SessionStatus;
  sessionId: string;
  entry: TimelineEntry;
  rootId: number;
  spanId?: number;
  findings: Loaded<Examination>;
  /** Another program's file is on show. */
  isImported: boolean;
}

interface Tab {
  title: string;
  /** What must be selected for the pane to have anything to show. */
  needs?: "turn";
  /** Its text is all on the page, where the others page theirs in lists with a filter of their own. */
  findable?: true;
  /** What it shows, if another program's file cannot hold that. */
  notInFiles?: string;
  render(selected: Selected): ReactNode;
}

const TABS: Record<TabId, Tab> = {
  step: {
    title: "Step",
    findable: true,
    render: ({ sessionId, rootId, spanId = rootId }) => <StepPane key={spanId} sessionId={sessionId} spanId={spanId} />,
  },
  context: {
    title: "Context",
    needs: "turn",
    notInFiles: "what an engine assembled",
    render: (selected) => <ContextPane {...selected} />,
  },
  instructions: {
    title: "Instructions",
    needs: "turn",
    notInFiles: "the instructions by source",
    render: (selected) => <InstructionsPane {...selected} />,
  },
  request: { title: "Request", render: (selected) => <RequestPane key={selected.rootId} {...selected} /> },
  transcript: {
    title: "Transcript",
    needs: "turn",
    render: ({ sessionId, rootId, isImported }) => (
      <RowList
        sessionId={sessionId}
        list="transcript"
        id={rootId}
        label={isImported ? "The context after this turn" : "The mirror after this turn"}
        empty="Nothing has been mirrored yet."
      />
    ),
  },
  compaction: {
    title: "Compaction",
    findable: true,
    render: (selected) => <CompactionPane key={`${selected.rootId} ${selected.spanId}`} {...selected} />,
  },
  protocol: {
    title: "Protocol",
    notInFiles: "the traffic with Codex",
    render: ({ sessionId, rootId }) => (
      <RowList
        sessionId={sessionId}
        list="protocol"
        id={rootId}
        label="Traffic with the app-server"
        empty="This entry did not talk to Codex."
        fromStart
      />
    ),
  },
  pins: { title: "Pins", findable: true, render: ({ status }) => <PinsPane status={status} /> },
  findings: {
    title: "Findings",
    findable: true,
    render: ({ status, findings }) => <FindingsPane status={status} loaded={findings} />,
  },
  diff: { title: "Replay diff", findable: true, render: ({ status }) => <ReplayDiffs status={status} /> },
};
const TAB_IDS = Object.keys(TABS) as TabId[];

/** Ctrl and a digit chooses a tab; Ctrl+F goes to its search box. */
function onShortcut({ ctrlKey, metaKey, key }: globalThis.KeyboardEvent): void {
  if (!ctrlKey && !metaKey) return;
  const tab = TAB_IDS[Number(key) - 1];
  if (tab) update({ tab });
  const box = key === "f" ? document.querySelector<HTMLInputElement>(".pane input[type=search]") : null;
  box?.focus();
  box?.select();
}

function switchByArrow({ key, currentTarget }: KeyboardEvent<HTMLButtonElement>): void {
  const next = { ArrowLeft: currentTarget.previousElementSibling, ArrowRight: currentTarget.nextElementSibling }[key];
  if (!(next instanceof HTMLElement)) return;
  next.focus();
  next.click();
}

export function Inspector({ status, entry }: { status: SessionStatus; entry?: TimelineEntry }): ReactElement {
  const active = useStore((state) => state.tab);
  const spanId = useStore((state) => state.selection.spanId);
  const isImported = useStore((state) => state.desk?.file?.cannotShow !== undefined);
  const findings = useFindings(status);
  useArrival(status.id);
  useEffect(() => {
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);

  const tab = TABS[active];
  return (
    <div className="inspector">
      <div role="tablist" aria-label="Views of the selection">
        {TAB_IDS.filter((id) => id !== "diff" || status.replayOf).map((id) => (
          <button
            key={id}
            type="button"
            role="tab"
            aria-selected={id === active}
            tabIndex={id === active ? 0 : -1}
            onClick={() => update({ tab: id })}
            onKeyDown={switchByArrow}
          >
            {TABS[id].title}
            {id === "findings" && <FindingsBadge />}
          </button>
        ))}
      </div>
      <div role="tabpanel" aria-label={tab.title} className={`pane ${active}-pane`} tabIndex={0}>
        {entry && tab.findable && <TextFind key={active} label={`Find in ${tab.title}`} within=".pane" />}
        {isImported && tab.notInFiles ? (
          <Empty title={`This file does not hold ${tab.notInFiles}`}>
            Choose “Try an engine here” to go on from its history in a session, which records everything.
          </Empty>
        ) : !entry || (tab.needs && entry.kind !== tab.needs) ? (
          <Empty title="No turn is selected">Send a message, or choose a turn in the conversation.</Empty>
        ) : (
          tab.render({ status, sessionId: status.id, entry, rootId: entry.id, spanId, findings, isImported })
        )}
      </div>
    </div>
  );
}
