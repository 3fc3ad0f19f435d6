import { Fragment, memo, useEffect, useRef, type KeyboardEvent, type ReactElement } from "react";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import { formatDollars } from "../../lifecycle/domain/pricing.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { formatDuration } from "../../lifecycle/support/basics.ts";
import { Button } from "../common/buttons.tsx";
import { Empty } from "../common/states.tsx";
import { FindingsBadge } from "../inspector/FindingsPane.tsx";
import { selectEntry, useStore } from "../store.ts";
import { ChatLines, WholeChat } from "./ChatLines.tsx";
import "./timeline.css";
import { Steps } from "./Steps.tsx";

const STATUS_TONES = { running: "info", paused: "warn", failed: "error", interrupted: "warn" };
/** The end of a reply that is streaming in. The Transcript pane has the whole of it afterwards. */
const STREAMED_CHARS = 1200;
/** What fits in the four lines that a selected entry shows of a text, in the narrowest column. */
const SHORT_CHARS = 70;

interface Props {
  status: SessionStatus;
  entries: TimelineEntry[];
  selectedId?: number;
  showEarlier?: () => void;
  /** Before which entry those would go. */
  gapAt?: number;
}

/** The conversation. The selected entry opens to its steps. */
export function Timeline({ status, entries, selectedId, showEarlier, gapAt = 0 }: Props): ReactElement {
  const selected = entries.find(({ id }) => id === selectedId);
  // Beside the overview the steps of a turn that nobody chose would only push the conversation out of sight.
  const showsSteps = useStore(({ tab, selection }) => tab !== "overview" || selection.rootId !== undefined);
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!showsSteps) list.current?.lastElementChild?.scrollIntoView({ block: "end" });
  }, [showsSteps, selected]);

  return (
    <section ref={list} className="timeline" aria-label="Conversation">
      {entries.length === 0 && (
        <Empty title="Nothing has run yet">Send a message below. Each step of its turn appears here.</Empty>
      )}
      {entries.map((entry, at) => (
        <Fragment key={entry.id}>
          {showEarlier && at === gapAt && <Button label="Show earlier entries" className="line" run={showEarlier} />}
          <article className="entry">
            <EntryButton
              sessionId={status.id}
              entry={entry}
              selected={entry === selected}
              live={entry.status === "running" ? status : undefined}
            />
            {entry === selected && isLong(entry) && <WholeChat sessionId={status.id} rootId={entry.id} />}
            {entry === selected && showsSteps && <Steps status={status} entry={entry} />}
          </article>
        </Fragment>
      ))}
    </section>
  );
}

/** Whether a turn's texts may be cut, or read better with their lines and their Markdown. */
function isLong({ turn, text, reply = "", chat }: TimelineEntry): boolean {
  const texts = [text, reply, ...chat.map((line) => line.text)];
  return turn !== null && texts.some((each) => each.length > SHORT_CHARS || /[\n`*]/.test(each.trim()));
}

/** The arrow keys move between entries, of which Tab stops only at the selected one. */
function moveSelection(event: KeyboardEvent<HTMLButtonElement>): void {
  const article = event.currentTarget.parentElement;
  const next = { ArrowUp: article?.previousElementSibling, ArrowDown: article?.nextElementSibling }[event.key];
  const button = next?.querySelector("button");
  if (!button) return;
  event.preventDefault();
  button.focus();
  button.click();
}

interface EntryProps {
  sessionId: string;
  entry: TimelineEntry;
  selected: boolean;
  /** Only for one that runs, so that the others are not drawn again for each piece of its reply. */
  live?: SessionStatus;
}

const EntryButton = memo(function EntryButton({ sessionId, entry, selected, live }: EntryProps): ReactElement {
  const { turn, text, chat, error, durationMs, spent, engineId, newThread } = entry;
  const figures = [spent?.cost && formatDollars(spent.cost), durationMs !== undefined && formatDuration(durationMs)];
  // A turn's reply is one of its chat lines, except in a file from another program.
  const reply = turn && chat.length > 0 ? undefined : entry.reply;
  const select = (): void => selectEntry(entry);
  const label = turn ? `Turn ${turn}: ${text}` : text;

  return (
    <Button
      label={label}
      className="line"
      aria-current={selected}
      tabIndex={selected ? 0 : -1}
      run={select}
      onKeyDown={moveSelection}
    >
      <span className="entry-head">
        <span className="bar">
          <strong className="clip" title={turn ? undefined : text}>
            {turn ? `Turn ${turn}` : text}
          </strong>
          {engineId && <span className="muted clip">{engineId}</span>}
          <Badges entry={entry} isPaused={live?.pause?.rootId === entry.id} />
        </span>
        <small>{figures.filter(Boolean).join(" · ")}</small>
      </span>
      {turn && <span className="entry-text">{text}</span>}
      <ChatLines sessionId={sessionId} lines={chat} />
      {reply && <span className={turn ? "entry-text muted" : "entry-text muted lines"}>{reply}</span>}
      {turn && live && <span className="muted">{live.streamedText.slice(-STREAMED_CHARS)}</span>}
      {live?.retrying && (
        <span className="entry-text">
          <span className="badge tone-warn">retry {live.retrying.count}</span> {live.retrying.reason}
        </span>
      )}
      {entry.compacted && <small>{entry.compacted}</small>}
      {error && <span className="entry-text failure">{error}</span>}
      {newThread && turn !== 1 && <small>New thread: {newThread}</small>}
    </Button>
  );
});

function Badges({ entry, isPaused }: { entry: TimelineEntry; isPaused: boolean }): ReactElement {
  const { turn, turnKind = "chat", heartbeat, yielded, edited, unsent, replayed, compactedBy } = entry;
  const status = isPaused ? "paused" : entry.status;
  return (
    <>
      {unsent && <span className="badge">not sent</span>}
      {status !== "completed" && !unsent && <span className={`badge tone-${STATUS_TONES[status]}`}>{status}</span>}
      {turnKind !== "chat" && <span className="badge">{heartbeat ? `heartbeat: ${heartbeat}` : turnKind}</span>}
      {yielded && <span className="badge">yielded</span>}
      {edited && <span className="badge tone-warn">edited</span>}
      {replayed && <span className="badge">replayed</span>}
      {turn && compactedBy.length > 0 && <span className="badge tone-native-summary">compacted</span>}
      <FindingsBadge rootId={entry.id} />
    </>
  );
}
