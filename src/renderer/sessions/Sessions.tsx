import { GitBranch, GitCompareArrows, Play, Plus } from "lucide-react";
import { memo, useCallback, useDeferredValue, useState, type ReactElement } from "react";
import type { ListedSession, SessionActivity } from "../../lifecycle/app/session-list.ts";
import { formatTime } from "../../lifecycle/support/basics.ts";
import { formatBytes } from "../../lifecycle/support/bytes.ts";
import { call, messageOf } from "../api.ts";
import { useCommands } from "../commands/commands.ts";
import "./sessions.css";
import { NEW_SESSION, RUN_DEMO } from "../commands/file-commands.ts";
import { IconButton } from "../common/buttons.tsx";
import { refresh } from "../query-client.ts";
import { act, update } from "../store.ts";
import { CurrentSession, RefusedSession } from "./SessionDetails.tsx";
import { useDiskUsage } from "./use-disk-usage.ts";

/** What a window has room for. The rest of a long list follows once these are drawn. */
const FIRST_DRAWN = 24;
export const UNTITLED = "New session";
const ACTIVITIES: Record<SessionActivity, { label: string; tone: string }> = {
  running: { label: "running", tone: "info" },
  paused: { label: "paused", tone: "warn" },
  approval: { label: "needs approval", tone: "error" },
  question: { label: "needs an answer", tone: "error" },
};

export function openSession(sessionId: string): void {
  update({ view: "session" });
  act("selectSession", { sessionId });
}

export function Sessions({ sessions, currentId }: { sessions: ListedSession[]; currentId?: string }): ReactElement {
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
  const groups = Map.groupBy(sessions.slice(0, drawn), ({ id, group }) => group?.id ?? id);

  function row({ id, title: whole, createdAt, replayOf, group, activity }: ListedSession): ReactElement {
    const isCurrent = id === currentId;
    const title = group ? whole.replace(` · ${group.title}`, "") : whole;
    const details = { sessionId: id, title: whole || UNTITLED };
    const bytes = isCurrent || id === refused?.id ? disk?.sessions[id] : undefined;
    return (
      <li key={id}>
        <SessionButton
          {...{ id, title, createdAt, activity, bytes, isCurrent }}
          replayedTurn={replayOf?.turn}
          onOpen={open}
        />
        {isCurrent && <CurrentSession {...details} />}
        {id === refused?.id && <RefusedSession {...details} reason={refused.reason} />}
      </li>
    );
  }
  return (
    <nav className="sessions" aria-label="Sessions">
      <div className="bar">
        <h2 className="grow">
          Sessions{" "}
          {disk && sessions.length > 0 && (
            <small title="On disk, with Codex's own files">{formatBytes(disk.total)}</small>
          )}
        </h2>
        <IconButton icon={Play} {...RUN_DEMO} />
        <IconButton icon={Plus} {...NEW_SESSION} />
      </div>
      <ul>
        {[...groups].flatMap(([key, members]) => {
          const group = members[0]?.group;
          if (!group) return members.map(row);
          return (
            <li key={key} className="group">
              <h3 className="clip" title={`A comparison: ${group.title}`}>
                <GitCompareArrows size={12} /> {group.title}
              </h3>
              <ul aria-label={`Comparison: ${group.title}`}>{members.toReversed().map(row)}</ul>
            </li>
          );
        })}
      </ul>
    </nav>
  );
}

interface ButtonProps extends Pick<ListedSession, "id" | "title" | "createdAt" | "activity"> {
  bytes?: number;
  replayedTurn?: number;
  isCurrent: boolean;
  onOpen: (id: string) => void;
}

/** The list arrives anew with each piece of a streaming reply, and can be hundreds long. */
const SessionButton = memo(function SessionButton({
  id,
  title,
  createdAt,
  activity,
  bytes,
  replayedTurn,
  isCurrent,
  onOpen,
}: ButtonProps) {
  const replay = replayedTurn === undefined ? "" : `Replay to turn ${replayedTurn} · `;
  const detail = replay + (createdAt > 0 ? formatTime(createdAt) : id);
  useCommands([{ label: `${title || UNTITLED} · ${detail}`, run: () => onOpen(id) }]);
  return (
    <button type="button" className="line session" title={title} aria-current={isCurrent} onClick={() => onOpen(id)}>
      <span className="clip">{title || UNTITLED}</span>
      <small className="clip">
        {activity ? (
          <span className={`badge tone-${ACTIVITIES[activity].tone}`}>{ACTIVITIES[activity].label}</span>
        ) : (
          <>
            {replay && <GitBranch size={11} />} {detail}
          </>
        )}
        {bytes !== undefined && <span title="On disk"> · {formatBytes(bytes)}</span>}
      </small>
    </button>
  );
});
