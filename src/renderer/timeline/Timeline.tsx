import { useEffect, useRef, type KeyboardEvent, type ReactElement } from "react";
import type { TimelineEntry } from "../../lifecycle/analysis/timeline.ts";
import type { SessionStatus } from "../../lifecycle/session/session.ts";
import { formatDuration } from "../../lifecycle/support/basics.ts";
import { Empty } from "../common/states.tsx";
import { update, useStore, type TabId } from "../store.ts";
import { Steps } from "./Steps.tsx";
import "./timeline.css";

interface Props {
  status: SessionStatus;
  entries: TimelineEntry[];
  selectedId?: number;
  showEarlier?: () => void;
}

/** The conversation. The selected entry opens to its steps. */
export function Timeline({ status, entries, selectedId, showEarlier }: Props): ReactElement {
  const list = useRef<HTMLElement>(null);
  const selected = entries.find(({ id }) => id === selectedId);
  useEffect(() => {
    list.current?.querySelector(`[data-entry="${selectedId}"]`)?.scrollIntoView({ block: "start" });
  }, [selectedId, selected?.status]);

  return (
    <section ref={list} className="timeline" aria-label="Conversation">
      {showEarlier && (
        <button type="button" className="line" onClick={showEarlier}>
          Show earlier entries
        </button>
      )}
      {entries.length === 0 && (
        <Empty title="Nothing has run yet">Send a message below. Each step of its turn appears here.</Empty>
      )}
      {entries.map((entry) => (
        <article key={entry.id} data-entry={entry.id} className="entry">
          <EntryButton entry={entry} selected={entry === selected} streamedText={status.streamedText} />
          {entry === selected && <Steps status={status} entry={entry} />}
        </article>
      ))}
    </section>
  );
}

/** The arrow keys move between entries. */
function moveSelection(event: KeyboardEvent<HTMLButtonElement>): void {
  const article = event.currentTarget.parentElement;
  const next = { ArrowUp: article?.previousElementSibling, ArrowDown: article?.nextElementSibling }[event.key];
  const button = next?.querySelector("button");
  if (!button) return;
  event.preventDefault();
  button.focus();
  button.click();
}

function tabFor({ kind }: TimelineEntry, tab: TabId): TabId {
  if (kind === "turn" || tab === "protocol") return tab;
  return kind === "compaction" ? "compaction" : "step";
}

function EntryButton({
  entry,
  selected,
  streamedText,
}: {
  entry: TimelineEntry;
  selected: boolean;
  streamedText: string;
}): ReactElement {
  const { id, turn, status, text, error, durationMs, engineId, newThread, edited, replayed, compactedBy } = entry;
  const reply = status === "running" && turn ? streamedText : entry.reply;
  const select = (): void => update({ selection: { rootId: id }, tab: tabFor(entry, useStore.getState().tab) });

  return (
    <button type="button" className="line" aria-current={selected} onClick={select} onKeyDown={moveSelection}>
      <span className="entry-head">
        <strong className={turn ? undefined : "clip"}>{turn ? `Turn ${turn}` : text}</strong>
        {engineId && <span className="muted clip">{engineId}</span>}
        {status !== "completed" && (
          <span className={`badge tone-${{ running: "info", failed: "error", interrupted: "warn" }[status]}`}>
            {status}
          </span>
        )}
        {edited && <span className="badge tone-warn">edited</span>}
        {replayed && <span className="badge">replayed</span>}
        {turn && compactedBy.length > 0 && <span className="badge tone-native-summary">compacted</span>}
        <span className="grow" />
        {durationMs !== undefined && <small>{formatDuration(durationMs)}</small>}
      </span>
      {turn && <span className="entry-text">{text}</span>}
      {reply && <span className={status === "running" ? "muted" : "entry-text muted"}>{reply}</span>}
      {error && <span className="entry-text failure">{error}</span>}
      {newThread && turn !== 1 && <small>New thread: {newThread}</small>}
    </button>
  );
}
