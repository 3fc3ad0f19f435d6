import { GitBranch, Play, Plus, Save, Share, Trash2 } from "lucide-react";
import { memo, useCallback, useDeferredValue, useState, type ReactElement } from "react";
import type { SessionListing } from "../../lifecycle/runtime/store/store.ts";
import { formatTime } from "../../lifecycle/support/basics.ts";
import { formatBytes } from "../../lifecycle/support/bytes.ts";
import { call, messageOf } from "../api.ts";
import { useCommands } from "../commands/commands.ts";
import "./sessions.css";
import { NEW_SESSION, RUN_DEMO } from "../commands/file-commands.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { useConversation } from "../queries.ts";
import { refresh } from "../query-client.ts";
import { act, showDialog, update, useStore } from "../store.ts";
import { NEWEST_ENTRIES } from "../timeline/newest.ts";
import { useDiskUsage } from "./use-disk-usage.ts";

/** What a window has room for. The rest of a long list follows once these are drawn. */
const FIRST_DRAWN = 24;
const UNTITLED = "New session";

export function openSession(sessionId: string): void {
  update({ view: "session" });
  act("selectSession", { sessionId });
}

export function Sessions({ sessions, currentId }: { sessions: SessionListing[]; currentId?: string }): ReactElement {
  const disk = useDiskUsage();
  const drawn = useDeferredValue(Infinity, FIRST_DRAWN);
  const [refused, setRefused] = useState<{ id: string; reason: string }>();
  if (refused && refused.id === currentId) setRefused(undefined);
  // The reason is shown under the row. In the window's notice it would move the list under the pointer.
  const open = useCallback((id: string) => {
    update({ view: "session" });
    void call("selectSession", { sessionId: id })
      .then(
        () => (setRefused(undefined), update({ error: undefined })),
        (error: unknown) => setRefused({ id, reason: messageOf(error) }),
      )
      .finally(refresh);
  }, []);
  return (
    <nav className="sessions" aria-label="Sessions">
      <div className="bar">
        <h2 className="grow">
          Sessions {disk && <small title="On disk, with Codex's own files">{formatBytes(disk.total)}</small>}
        </h2>
        <IconButton icon={Play} {...RUN_DEMO} />
        <IconButton icon={Plus} {...NEW_SESSION} />
      </div>
      <ul>
        {sessions.slice(0, drawn).map(({ id, title, createdAt, replayOf }) => {
          const isCurrent = id === currentId;
          const details = { sessionId: id, title: title || UNTITLED, bytes: disk?.sessions[id] };
          return (
            <li key={id}>
              <SessionButton {...{ id, title, createdAt, isCurrent }} replayedTurn={replayOf?.turn} onOpen={open} />
              {isCurrent && <CurrentSession {...details} />}
              {id === refused?.id && <RefusedSession {...details} reason={refused.reason} />}
            </li>
          );
        })}
      </ul>
    </nav>
  );
}

interface ButtonProps extends Pick<SessionListing, "id" | "title" | "createdAt"> {
  replayedTurn?: number;
  isCurrent: boolean;
  onOpen: (id: string) => void;
}

/** The list arrives anew with each piece of a streaming reply, and can be hundreds long. */
const SessionButton = memo(function SessionButton({
  id,
  title,
  createdAt,
  replayedTurn,
  isCurrent,
  onOpen,
}: ButtonProps) {
  const replay = replayedTurn === undefined ? "" : `Replay to turn ${replayedTurn} · `;
  const detail = replay + (createdAt > 0 ? formatTime(createdAt) : id);
  useCommands([{ label: `${title || UNTITLED} · ${detail}`, run: () => onOpen(id) }]);
  return (
    <button
      type="button"
      className="line session"
      title={title}
      aria-current={isCurrent}
      // The first click of two can move the rows, so that the second lands on another.
      onClick={({ detail: clicks }) => clicks < 2 && onOpen(id)}
    >
      <span className="clip">{title || UNTITLED}</span>
      <small className="clip">
        {replay && <GitBranch size={11} />} {detail}
      </small>
    </button>
  );
});

interface Details {
  sessionId: string;
  title: string;
  bytes?: number;
}

function DeleteAndSize({ sessionId, title, bytes }: Details): ReactElement {
  return (
    <>
      <IconButton
        icon={Trash2}
        label="Delete the session"
        run={() => showDialog({ kind: "delete", sessionId, title })}
      />
      {bytes !== undefined && <small title="On disk">{formatBytes(bytes)}</small>}
    </>
  );
}

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: "nearest" });

/** Why a session did not open, with the one thing that can still be done with it. */
function RefusedSession({ reason, ...details }: Details & { reason: string }): ReactElement {
  return (
    <div className="threads refused" ref={reveal}>
      <p role="alert">
        <strong>It cannot be opened.</strong> {reason}
      </p>
      <div className="bar">
        <DeleteAndSize {...details} />
      </div>
    </div>
  );
}

/** The Codex threads of the session on show, each with the reason why it began. */
function CurrentSession({ sessionId, title, bytes }: Details): ReactElement {
  const entries = useConversation(sessionId, "timeline", NEWEST_ENTRIES).data?.entries ?? [];
  const selectedId = useStore((state) => state.selection.rootId) ?? entries.at(-1)?.id;
  const threads = Map.groupBy(
    entries.filter(({ threadId }) => threadId),
    ({ threadId }) => threadId,
  );

  return (
    <div className="threads">
      {[...threads].map(([threadId, turns]) => {
        const [first, last] = [turns[0], turns.at(-1)];
        const range = first === last ? `turn ${first?.turn}` : `turns ${first?.turn}–${last?.turn}`;
        const label = `Thread …${threadId?.slice(-4)} · ${range}`;
        return (
          <Button
            key={threadId}
            label={label}
            className="line session"
            title={threadId}
            aria-current={turns.some(({ id }) => id === selectedId)}
            run={() => update({ view: "session", selection: { rootId: first?.id } })}
          >
            <span className="clip">{label}</span>
            {first?.newThread && <small>Began: {first.newThread}</small>}
          </Button>
        );
      })}
      <div className="bar">
        <IconButton icon={Save} label="Save as a scenario" run={() => act("saveScenario", { sessionId })} />
        <IconButton icon={Share} label="Export the recording" run={() => showDialog({ kind: "export", sessionId })} />
        <DeleteAndSize {...{ sessionId, title, bytes }} />
      </div>
    </div>
  );
}
