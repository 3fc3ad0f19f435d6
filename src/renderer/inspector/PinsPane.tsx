import { X } from "lucide-react";
import { useState, type ReactElement } from "react";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { describePin } from "../../report/pins.ts";
import { useCommands } from "../commands/commands.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { useConversation } from "../queries.ts";
import { act, update, useStore } from "../store.ts";
import { TraceCard } from "../trace/TraceCard.tsx";
import type { Pane } from "./pane.ts";

const SHOWN_TURNS = 200;

/** Follows pinned text through the captured requests, turn by turn. */
function PinsPane({ status: { id: sessionId, pins } }: { status: SessionStatus }): ReactElement {
  const [draft, setDraft] = useState("");
  const loaded = useConversation(sessionId, "pins", { pins }, { keepPrevious: true });
  const traced = useStore((state) => state.traced);
  const isEmpty = draft.trim() === "";
  function pin(): void {
    act("setPins", { sessionId, pins: [...pins, draft.trim()] });
    setDraft("");
  }
  useCommands(isEmpty ? [] : [{ label: "Pin", run: pin }]);
  return (
    <>
      <form
        className="bar"
        onSubmit={(event) => {
          event.preventDefault();
          pin();
        }}
      >
        <input
          className="grow"
          aria-label="Text to pin"
          placeholder="A path, a constraint, any exact text"
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
        />
        <button disabled={isEmpty}>Pin</button>
        <Button label="Trace" disabled={isEmpty} run={() => update({ traced: draft.trim() })} />
      </form>
      {traced && <TraceCard sessionId={sessionId} text={traced} />}
      {pins.length === 0 && !traced && (
        <Empty title="Nothing is pinned">
          Pin some text to see, for each turn, whether the model still received it. Trace it to see what lost it.
        </Empty>
      )}
      <WhenReady loaded={loaded}>
        {(trails) =>
          trails.map(({ text, turns }) => (
            <section key={text} className="card pin" aria-label={`Pin ${text}`}>
              <div className="bar">
                <code className="grow clip">{text}</code>
                <Button
                  label={`Trace ${text}`}
                  aria-label={`Trace ${text}`}
                  className="link"
                  run={() => update({ traced: text })}
                >
                  Trace
                </Button>
                <IconButton
                  icon={X}
                  label={`Unpin ${text}`}
                  run={() => act("setPins", { sessionId, pins: pins.filter((each) => each !== text) })}
                />
              </div>
              <p className={`pin-${turns.at(-1)?.state}`}>
                {turns.length > 0 ? describePin(turns.at(-1)) : "No turn has run yet"}
              </p>
              <div className="bar trail">
                {turns.slice(-SHOWN_TURNS).map((at) => (
                  <span
                    key={at.upcoming ? "next" : at.turn}
                    className={`badge tone-${at.state}`}
                    title={describePin(at)}
                  >
                    {at.upcoming ? "next:" : at.turn} {at.state.startsWith("not-") ? "–" : at.state}
                  </span>
                ))}
              </div>
            </section>
          ))
        }
      </WhenReady>
    </>
  );
}

export const pinsPane: Pane = {
  id: "pins",
  title: "Pins",
  about: "Follow a text: when did the model have it, and what lost it",
  findable: true,
  View: PinsPane,
};
