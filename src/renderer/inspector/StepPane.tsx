import type { ReactElement } from "react";
import { formatDuration } from "../../lifecycle/support/basics.ts";
import type { ErrorData } from "../../lifecycle/support/errors.ts";
import { JsonTree } from "../common/JsonTree.tsx";
import { Prose } from "../common/Prose.tsx";
import { RowList } from "../common/RowList.tsx";
import { Empty, ErrorNotice, WhenReady } from "../common/states.tsx";
import { Term } from "../common/Term.tsx";
import { useConversation } from "../queries.ts";
import type { Pane } from "./pane.ts";

/** One step: what went in, what came out, what it logged and how it failed. */
function StepPane({ sessionId, spanId }: { sessionId: string; spanId: number }): ReactElement {
  const loaded = useConversation(sessionId, "span", { spanId });
  const hasLogs = Boolean(useConversation(sessionId, "rows", { list: "logs", id: spanId, limit: 1 }).data?.total);
  return (
    <WhenReady loaded={loaded}>
      {(span) => {
        if (!span) return <Empty title="No step is selected" />;
        const side = (name: "input" | "output", title: string): ReactElement => (
          <section aria-label={title}>
            {span.lists.includes(`${name}-messages`) && (
              <RowList
                sessionId={sessionId}
                list={`${name}-messages`}
                id={spanId}
                label={`${title} messages`}
                empty="None."
              />
            )}
            <h3>{title}</h3>
            {span[name] ? (
              <JsonTree json={span[name]} />
            ) : (
              <p className="block">{span.running ? "Still running…" : "Nothing."}</p>
            )}
          </section>
        );
        return (
          <>
            <h2>
              <Term>{span.kind}</Term>{" "}
              <span className="muted">{span.durationMs !== undefined && formatDuration(span.durationMs)}</span>
            </h2>
            {span.error && <Failure error={span.error} />}
            {span.reply && (
              <div className="block">
                <Prose>{span.reply}</Prose>
              </div>
            )}
            {hasLogs && <RowList sessionId={sessionId} list="logs" id={spanId} label="Logs" empty="None." fromStart />}
            <div className="side-by-side">
              {side("input", "Input")}
              {side("output", "Output")}
            </div>
          </>
        );
      }}
    </WhenReady>
  );
}

function Failure({ error: { message, stack, source } }: { error: ErrorData }): ReactElement {
  return (
    <>
      <ErrorNotice>{message}</ErrorNotice>
      {source && (
        <figure className="block source" aria-label="Source">
          <figcaption className="muted">
            {source.file}:{source.line}
          </figcaption>
          <pre>
            {source.lines.map((text, index) => (
              <div key={index} className={source.firstLine + index === source.line ? "diff-removed" : undefined}>
                {String(source.firstLine + index).padStart(5)} {text}
              </div>
            ))}
          </pre>
        </figure>
      )}
      {stack && (
        <details>
          <summary>Stack</summary>
          <pre className="block">{stack}</pre>
        </details>
      )}
    </>
  );
}

export const stepPane: Pane = {
  id: "step",
  title: "Step",
  about: "What one step was given, and what it returned",
  findable: true,
  View: ({ sessionId, rootId, spanId = rootId }) => <StepPane key={spanId} sessionId={sessionId} spanId={spanId} />,
};
