import { FileInput, GitBranch, Play, Plus, Save, Trash2 } from "lucide-react";
import type { ReactElement } from "react";
import type { SessionListing } from "../../lifecycle/host.ts";
import { IconButton } from "../common/fields.tsx";
import { dataOf, useQuery } from "../common/use-query.ts";
import { act, update, useStore } from "../store.ts";
import "./sessions.css";

const RECENT_ENTRIES = 100;
const UNTITLED = "New session";
const when = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

function startSession(from: "nothing" | "file" | "demo"): void {
  update({ view: "session" });
  act("newSession", { from });
}

export function openSession(sessionId: string): void {
  update({ view: "session" });
  act("selectSession", { sessionId });
}

export function Sessions({ sessions, currentId }: { sessions: SessionListing[]; currentId?: string }): ReactElement {
  return (
    <nav className="sessions" aria-label="Sessions">
      <div className="bar">
        <h2 className="grow">Sessions</h2>
        <IconButton icon={Play} label="Run the demo" onClick={() => startSession("demo")} />
        <IconButton icon={FileInput} label="Start from a session file" onClick={() => startSession("file")} />
        <IconButton icon={Plus} label="New session" onClick={() => startSession("nothing")} />
      </div>
      <ul>
        {sessions.map(({ id, title, createdAt, replayOf }) => (
          <li key={id}>
            <button
              type="button"
              className="line session"
              title={title}
              aria-current={id === currentId}
              onClick={() => openSession(id)}
            >
              <span className="clip">{title || UNTITLED}</span>
              <small className="clip">
                {replayOf && <GitBranch size={11} />}
                {replayOf ? ` Replay to turn ${replayOf.turn} · ` : ""}
                {when.format(createdAt)}
              </small>
            </button>
            {id === currentId && <CurrentSession sessionId={id} title={title || UNTITLED} />}
          </li>
        ))}
      </ul>
    </nav>
  );
}

/** The Codex threads of the session on show, each with the reason why it began. */
function CurrentSession({ sessionId, title }: { sessionId: string; title: string }): ReactElement {
  const entries = dataOf(useQuery(sessionId, "timeline", { limit: RECENT_ENTRIES }))?.entries ?? [];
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
          icon={Trash2}
          label="Delete the session"
          onClick={() => update({ dialog: { kind: "delete", sessionId, title } })}
        />
      </div>
    </div>
  );
}
