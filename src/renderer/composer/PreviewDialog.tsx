import type { ReactElement } from "react";
import { Modal } from "../common/Modal.tsx";
import { WhenReady } from "../common/states.tsx";
import { useCall } from "../common/use-query.ts";
import { ContextPane, InstructionsPane } from "../inspector/ContextPane.tsx";

export function PreviewDialog({ sessionId, draft }: { sessionId: string; draft: string }): ReactElement {
  const loaded = useCall("preview", { sessionId, draft }, { once: true });
  return (
    <Modal title="Preview" wide>
      <p className="notice info">
        A prediction, made on a disposable copy of the engine's state. The draft was not sent. Codex adds its own
        instructions and, unless a new thread begins, what its thread already holds.
      </p>
      <WhenReady loaded={loaded}>
        {(copy) => (
          <>
            <ContextPane {...copy} />
            <InstructionsPane {...copy} />
          </>
        )}
      </WhenReady>
    </Modal>
  );
}
