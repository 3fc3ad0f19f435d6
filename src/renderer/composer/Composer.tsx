import { Square } from "lucide-react";
import { useState, type KeyboardEvent, type ReactElement } from "react";
import type { SessionStatus } from "../../lifecycle/session/session.ts";
import { act, attempt, update } from "../store.ts";
import "./composer.css";

export function Composer({ status: { id: sessionId, queue, commands } }: { status: SessionStatus }): ReactElement {
  const [draft, setDraft] = useState("");
  const [, ...waiting] = queue;
  const typed = /^\/([\w-]*)$/.exec(draft)?.[1]?.toLowerCase();
  const suggestions = typed === undefined ? [] : commands.filter(({ name }) => name.startsWith(typed));
  const isEmpty = draft.trim() === "";

  async function send(): Promise<void> {
    if (isEmpty) return;
    setDraft("");
    const command = /^\/([\w-]+)(?:\s|$)/.exec(draft.trim())?.[1]?.toLowerCase();
    update({ selection: {}, ...(command && { tab: command === "compact" ? "compaction" : "step" }) });
    // What was refused goes back into the box, unless something new has been typed there.
    if (!(await attempt("submit", { sessionId, text: draft }))) setDraft((current) => current || draft);
  }

  function onKeyDown(event: KeyboardEvent): void {
    // Enter also confirms a word in an input method, as for Japanese.
    if (event.nativeEvent.isComposing || event.shiftKey) return;
    if (event.key === "Escape" && queue.length > 0) act("stop", { sessionId });
    else if (event.key === "Tab" && suggestions[0]) setDraft(`/${suggestions[0].name} `);
    else if (event.key === "Enter") void send();
    else return;
    event.preventDefault();
  }

  return (
    <section className="composer" aria-label="Composer">
      {suggestions.map(({ name, description }) => (
        <div key={name} className="clip">
          <code>/{name}</code> <span className="muted">{description}</span>
        </div>
      ))}
      {waiting.length > 0 && <div className="muted clip">Waiting: {waiting.join(" · ")}</div>}
      <div className="bar">
        <textarea
          className="grow"
          aria-label="Message"
          placeholder="Send a message, or type / for commands"
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <button
          type="button"
          disabled={isEmpty}
          title="See what the model would get, without sending it"
          onClick={() => update({ dialog: { kind: "preview", draft } })}
        >
          Preview
        </button>
        {queue.length > 0 && (
          <button type="button" title="Stop (Esc)" onClick={() => act("stop", { sessionId })}>
            <Square size={11} /> Stop
          </button>
        )}
        <button type="button" className="primary" disabled={isEmpty} onClick={() => void send()}>
          Send
        </button>
      </div>
    </section>
  );
}
