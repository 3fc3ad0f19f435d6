import { useState, type ReactElement } from "react";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import type { Request } from "../../preload/contract.ts";
import { Empty, WhenReady } from "../common/states.tsx";
import { ContextPane } from "../inspector/ContextPane.tsx";
import { InstructionsPane } from "../inspector/InstructionsPane.tsx";
import { useOnce } from "../queries.ts";
/** What the engine would assemble for a prompt. */
export function Preview({ status, departure }: { status: SessionStatus; departure: Request<"preview"> }): ReactElement {
  const { queue, pause, requests } = status;
  // Nothing is asked for until then, so closing the dialog leaves nothing waiting.
  const [wasIdle, setWasIdle] = useState(false);
  if (!wasIdle && queue.length === 0) setWasIdle(true);
  if (wasIdle) return <Prediction {...departure} />;
  const next = pause
    ? "Close this, and continue or abort the paused turn first."
    : requests.length > 0
      ? "Close this, and answer the turn first."
      : "It appears here as soon as that has ended.";
  return <Empty title="A preview depends on what is running now">{next} Your draft is kept.</Empty>;
}

function Prediction(departure: Request<"preview">): ReactElement {
  return (
    <WhenReady loaded={useOnce("preview", departure)}>
      {(copy) => (
        <section aria-label="What the engine would assemble">
          <p className="notice info">
            This is a prediction, made on a disposable copy. Codex adds its own instructions and, unless a new thread
            begins, what its thread already holds.
          </p>
          <ContextPane {...copy} />
          <InstructionsPane {...copy} />
        </section>
      )}
    </WhenReady>
  );
}
