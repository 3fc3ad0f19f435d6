import { useState, type ReactNode } from "react";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { call } from "../api.ts";
import { Button } from "../common/buttons.tsx";
import { Modal } from "../common/Modal.tsx";

/** Says that a chat runs in the user's own Codex, and offers the one way out of that. */
export function SupervisedBanner({
  status: { id: sessionId, supervised, setup },
}: {
  status: SessionStatus;
}): ReactNode {
  const [releasing, setReleasing] = useState(false);
  if (!supervised) return undefined;
  const { sourceThreadId, threadId, connection, released } = supervised;
  if (released)
    return <output className="notice">This chat was released. It runs no more turns, and can be deleted.</output>;

  return (
    <div className="notice info bar">
      <span className="grow" title={connection}>
        <strong>A branch of the thread …{sourceThreadId.slice(-4)} in your own Codex.</strong>{" "}
        {threadId
          ? `Its model is locked to ${setup.provider}/${setup.model}.`
          : "Codex chooses the model at the first turn, and it is then locked."}
      </span>
      <Button label="Release…" run={() => setReleasing(true)} />
      {releasing && (
        <Modal
          title="Release this chat?"
          confirm={{ label: "Release", run: () => call("releaseChat", { sessionId }) }}
          onClose={() => setReleasing(false)}
        >
          <p>The chat gives up its thread for good, and can then be deleted. The thread itself stays in Codex.</p>
        </Modal>
      )}
    </div>
  );
}
