import type { ReactElement } from "react";
import { Modal } from "../common/Modal.tsx";
import { WhenReady } from "../common/states.tsx";
import { ContextPane } from "../inspector/ContextPane.tsx";
import { InstructionsPane } from "../inspector/InstructionsPane.tsx";
import { useOnce } from "../queries.ts";

export function PreviewDialog({ sessionId, draft }: { sessionId: string; draft: string }): ReactElement {
  const loaded = useOnce("preview", { sessionId, draft });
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
