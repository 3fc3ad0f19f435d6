import { X } from "lucide-react";
import { useState, type ReactElement } from "react";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { describePin } from "../../report/figures.ts";
import { IconButton } from "../common/fields.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { useQuery } from "../common/use-query.ts";
import { act } from "../store.ts";

const SHOWN_TURNS = 200;

/** Follows pinned text through the captured requests, turn by turn. */
export function PinsPane({ status: { id: sessionId, pins } }: { status: SessionStatus }): ReactElement {
  const [draft, setDraft] = useState("");
  const loaded = useQuery(sessionId, "pins", { pins });
  return (
    <>
      <form
        className="bar"
        onSubmit={(event) => {
          event.preventDefault();
          act("setPins", { sessionId, pins: [...pins, draft.trim()] });
          setDraft("");
        }}
      >
        <input
          className="grow"
          aria-label="Text to pin"
          placeholder="A path, a constraint, any exact text"
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
        />
        <button disabled={draft.trim() === ""}>Pin</button>
      </form>
      {pins.length === 0 && (
        <Empty title="Nothing is pinned">
          Pin some text to see, for each turn, whether the model still received it.
        </Empty>
      )}
      <WhenReady loaded={loaded}>
        {(trails) =>
          trails.map(({ text, turns }) => (
            <section key={text} className="card pin" aria-label={`Pin ${text}`}>
              <div className="bar">
                <code className="grow clip">{text}</code>
                <IconButton
                  icon={X}
                  label={`Unpin ${text}`}
                  onClick={() => act("setPins", { sessionId, pins: pins.filter((pin) => pin !== text) })}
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
                    {at.upcoming ? "next:" : at.turn} {at.state === "not-yet-said" ? "–" : at.state}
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
