import { useState, type ReactElement } from "react";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { Modal } from "../common/Modal.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { ContextPane } from "../inspector/ContextPane.tsx";
import { InstructionsPane } from "../inspector/InstructionsPane.tsx";
import { useOnce } from "../queries.ts";

export function PreviewDialog({ status, draft }: { status: SessionStatus; draft: string }): ReactElement {
  const { id: sessionId, queue, pause, requests } = status;
  // Nothing is asked for until then, so closing the dialog leaves nothing waiting.
  const [wasIdle, setWasIdle] = useState(false);
  if (!wasIdle && queue.length === 0) setWasIdle(true);
  const next = pause
    ? "Close this, and continue or abort the paused turn first."
    : requests.length > 0
      ? "Close this, and answer the turn first."
      : "It appears here as soon as that has ended.";
  return (
    <Modal title="Preview" wide>
      {wasIdle ? (
        <Prediction sessionId={sessionId} draft={draft} />
      ) : (
        <Empty title="A preview depends on what is running now">{next} Your draft is kept.</Empty>
      )}
    </Modal>
  );
}

function Prediction(request: { sessionId: string; draft: string }): ReactElement {
  return (
    <WhenReady loaded={useOnce("preview", request)}>
      {(copy) => (
        <>
          <p className="notice info">
            A prediction, made on a disposable copy of the engine's state. The draft was not sent. Codex adds its own
            instructions and, unless a new thread begins, what its thread already holds.
          </p>
          <ContextPane {...copy} />
          <InstructionsPane {...copy} />
        </>
      )}
    </WhenReady>
  );
}
