import { GitBranch, Play, Plus, Save, Share, Trash2 } from "lucide-react";
import { memo, useDeferredValue, type ReactElement } from "react";
import type { SessionListing } from "../../lifecycle/session/store.ts";
import { formatTime } from "../../lifecycle/support/basics.ts";
import { formatBytes } from "../../lifecycle/support/bytes.ts";
import { IconButton } from "../common/fields.tsx";
import "./sessions.css";
import { dataOf, useQuery } from "../common/use-query.ts";
import { act, showDialog, update, useStore } from "../store.ts";
import { NEWEST_ENTRIES } from "../timeline/newest.ts";
import { useDiskUsage } from "./use-disk-usage.ts";

/** What a window has room for. The rest of a long list follows once these are drawn. */
const FIRST_DRAWN = 24;
const UNTITLED = "New session";

function startSession(from: "nothing" | "demo"): void {
  update({ view: "session" });
  act("newSession", { from });
}

export function openSession(sessionId: string): void {
  update({ view: "session" });
  act("selectSession", { sessionId });
}

export function Sessions({ sessions, currentId }: { sessions: SessionListing[]; currentId?: string }): ReactElement {
  const disk = useDiskUsage();
  const drawn = useDeferredValue(Infinity, FIRST_DRAWN);
  return (
    <nav className="sessions" aria-label="Sessions">
      <div className="bar">
        <h2 className="grow">
          Sessions {disk && <small title="On disk, with Codex's own files">{formatBytes(disk.total)}</small>}
        </h2>
        <IconButton icon={Play} label="Run the demo" onClick={() => startSession("demo")} />
        <IconButton icon={Plus} label="New session" onClick={() => startSession("nothing")} />
      </div>
      <ul>
        {sessions.slice(0, drawn).map(({ id, title, createdAt, replayOf }) => (
          <li key={id}>
            <SessionButton {...{ id, title, createdAt }} replayedTurn={replayOf?.turn} isCurrent={id === currentId} />
            {id === currentId && <CurrentSession sessionId={id} title={title || UNTITLED} bytes={disk?.sessions[id]} />}
          </li>
        ))}
      </ul>
    </nav>
  );
}

interface ButtonProps extends Pick<SessionListing, "id" | "title" | "createdAt"> {
  replayedTurn?: number;
  isCurrent: boolean;
}

/** The list arrives anew with each piece of a streaming reply, and can be hundreds long. */
const SessionButton = memo(function SessionButton({ id, title, createdAt, replayedTurn, isCurrent }: ButtonProps) {
  return (
    <button
      type="button"
      className="line session"
      title={title}
      aria-current={isCurrent}
      onClick={() => openSession(id)}
    >
      <span className="clip">{title || UNTITLED}</span>
      <small className="clip">
        {replayedTurn !== undefined && (
          <>
            <GitBranch size={11} /> Replay to turn {replayedTurn} ·{" "}
          </>
        )}
        {formatTime(createdAt)}
      </small>
    </button>
  );
});

/** The Codex threads of the session on show, each with the reason why it began. */
function CurrentSession({
  sessionId,
  title,
  bytes,
}: {
  sessionId: string;
  title: string;
  bytes?: number;
}): ReactElement {
  const entries = dataOf(useQuery(sessionId, "timeline", NEWEST_ENTRIES))?.entries ?? [];
  const selectedId = useStore((state) => state.selection.rootId) ?? entries.at(-1)?.id;
  const threads = Map.groupBy(
    entries.filter(({ threadId }) => threadId),
    ({ threadId }) => threadId,
  );

  return (
    <div className="threads">
      {[...threads].map(([threadId, turns]) => {
        const [first, last] = [turns[0], turns.at(-1)];
        return (
          <button
            key={threadId}
            type="button"
            className="line session"
            title={threadId}
            aria-current={turns.some(({ id }) => id === selectedId)}
            onClick={() => update({ view: "session", selection: { rootId: first?.id } })}
          >
            <span className="clip">
              Thread …{threadId?.slice(-4)} ·{" "}
              {first === last ? `turn ${first?.turn}` : `turns ${first?.turn}–${last?.turn}`}
            </span>
            {first?.newThread && <small>Began: {first.newThread}</small>}
          </button>
        );
      })}
      <div className="bar">
        <IconButton icon={Save} label="Save as a scenario" onClick={() => act("saveScenario", { sessionId })} />
        <IconButton
          icon={Share}
          label="Export the recording"
          onClick={() => showDialog({ kind: "export", sessionId })}
        />
        <IconButton
          icon={Trash2}
          label="Delete the session"
          onClick={() => showDialog({ kind: "delete", sessionId, title })}
        />
        {bytes !== undefined && <small title="On disk">{formatBytes(bytes)}</small>}
      </div>
    </div>
  );
}
