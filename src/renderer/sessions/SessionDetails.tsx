import { Save, Share, Trash2, type LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import type { Command } from "../commands/commands.ts";
import { Button } from "../common/buttons.tsx";
import { useConversation } from "../queries.ts";
import { act, showDialog, update, useStore } from "../store.ts";
import { NEWEST_ENTRIES } from "../timeline/newest.ts";

interface Details {
  sessionId: string;
  title: string;
}

function Action({ icon: Icon, word, ...command }: Command & { icon: LucideIcon; word: string }): ReactElement {
  return (
    <Button className="icon" aria-label={command.label} title={command.label} {...command}>
      <Icon size={13} /> {word}
    </Button>
  );
}

function Delete(details: Details): ReactElement {
  return (
    <Action
      word="Delete"
      icon={Trash2}
      label="Delete the session"
      run={() => showDialog({ kind: "delete", ...details })}
    />
  );
}

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: "nearest" });

/** Why a session did not open, with the one thing that can still be done with it. */
export function RefusedSession({ reason, ...details }: Details & { reason: string }): ReactElement {
  return (
    <div className="threads refused" ref={reveal}>
      <p role="alert">
        <strong>It cannot be opened.</strong> {reason}
      </p>
      <div className="bar">
        <Delete {...details} />
      </div>
    </div>
  );
}

/** The Codex threads of the session on show, each with the reason why it began. */
export function CurrentSession({ sessionId, title }: Details): ReactElement {
  const { entries = [], total = 0 } = useConversation(sessionId, "timeline", NEWEST_ENTRIES).data ?? {};
  const isCut = total > entries.length;
  const selectedId = useStore((state) => state.selection.rootId) ?? entries.at(-1)?.id;
  const threads = Map.groupBy(
    entries.filter(({ threadId }) => threadId),
    ({ threadId }) => threadId,
  );

  return (
    <div className="threads">
      {isCut && threads.size > 0 && <small className="muted">Only the newest threads are listed.</small>}
      {[...threads].map(([threadId, turns], at) => {
        const [first, last] = [turns[0], turns.at(-1)];
        const range = first === last ? `turn ${first?.turn}` : `turns ${first?.turn}–${last?.turn}`;
        const beganEarlier = isCut && at === 0 && !first?.newThread;
        const label = `Thread …${threadId?.slice(-4)} · ${beganEarlier ? `up to turn ${last?.turn}` : range}`;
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
        <Action word="Scenario" icon={Save} label="Save as a scenario" run={() => act("saveScenario", { sessionId })} />
        <Action
          word="Export"
          icon={Share}
          label="Export the recording"
          run={() => showDialog({ kind: "export", sessionId })}
        />
        <Delete {...{ sessionId, title }} />
      </div>
    </div>
  );
}
