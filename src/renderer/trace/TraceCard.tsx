import { X } from "lucide-react";
import type { ReactElement } from "react";
import type { Trace, TraceEvent } from "../../lifecycle/analysis/views/trace.ts";
import type { ViewLink } from "../../lifecycle/domain/views/link.ts";
import { searchPattern } from "../../lifecycle/domain/views/presence.ts";
import { caveatOf, summaryHeading, TRACE_STATES, turnsOf } from "../../report/trace.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { LongText } from "../common/LongText.tsx";
import { WhenReady } from "../common/states.tsx";
import { showInFile } from "../files/show-in-file.ts";
import { useConversation } from "../queries.ts";
import { marked } from "../search/SearchBox.tsx";
import { show, update } from "../store.ts";
import "./trace.css";

/** Where a text came from, when the model had it, and what lost it. */
export function TraceCard({ sessionId, text }: { sessionId: string; text: string }): ReactElement {
  const loaded = useConversation(sessionId, "trace", { text });
  return (
    <section className="card pin trace" aria-label="Trace">
      <div className="bar">
        <h3>Trace</h3>
        <code className="grow clip">{loaded.data?.text ?? text}</code>
        <IconButton icon={X} label="End the trace" run={() => update({ traced: undefined })} />
      </div>
      <WhenReady loaded={loaded}>
        {(trace) => (
          <>
            <Course trace={trace} open={show} />
            {trace.earlier && <Earlier trace={trace.earlier} />}
          </>
        )}
      </WhenReady>
    </section>
  );
}

type Open = (place: ViewLink) => void;

function Earlier({ trace }: { trace: NonNullable<Trace["earlier"]> }): ReactElement {
  return (
    <>
      <h4>In the earlier session {trace.session}</h4>
      <Course trace={trace} open={(place) => showInFile(trace.file, place)} />
    </>
  );
}

function Course({ trace, open }: { trace: Trace; open: Open }): ReactElement {
  return (
    <>
      {trace.first && (
        <p className="muted clip">
          {trace.first.role}: {marked(trace.first.preview, searchPattern(trace.text, "g"))}
        </p>
      )}
      <ol>
        {trace.events.map((event) => (
          <Stretch key={`${event.turn} ${event.state}`} event={event} open={open} />
        ))}
      </ol>
      <p className="muted">{caveatOf(trace)}</p>
    </>
  );
}

function Stretch({ event, open }: { event: TraceEvent; open: Open }): ReactElement {
  const { state, cause, summary, place } = event;
  return (
    <li>
      <span>{turnsOf(event)}</span>
      <span className={`badge tone-${state === "only-in-summary" ? "summary" : state}`}>{TRACE_STATES[state]}</span>
      <Button label={cause} className="link" run={() => open(place)} />
      {summary && (
        <details open={state === "gone"}>
          <summary className="muted">{summaryHeading(event)}</summary>
          <LongText>{summary}</LongText>
        </details>
      )}
    </li>
  );
}
