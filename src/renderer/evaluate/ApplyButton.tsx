import { useState, type ReactElement } from "react";
import { DiffView } from "../../report/DiffView.tsx";
import { call } from "../api.ts";
import { Button } from "../common/buttons.tsx";
import { Modal } from "../common/Modal.tsx";
import { WhenReady } from "../common/states.tsx";
import { useOnce } from "../queries.ts";
/** Shows what a result's recommendation does to the config as it is now, and asks. */
export function ApplyButton({ id }: { id: string }): ReactElement {
  const [stage, setStage] = useState<"asking" | "applied">();
  if (stage === "applied") return <output>The config is changed. A running gateway takes that up by itself.</output>;
  return (
    <>
      <Button label="Apply…" className="primary" run={() => setStage("asking")} />
      {stage && <ApplyDialog id={id} onApplied={() => setStage("applied")} onDismiss={() => setStage(undefined)} />}
    </>
  );
}

function ApplyDialog({ id, onApplied, onDismiss }: { id: string; onApplied(): void; onDismiss(): void }): ReactElement {
  const loaded = useOnce("planChange", { id });
  const confirm = loaded.data?.lines.length ? { label: "Apply", run: () => call("applyChange", undefined) } : undefined;
  return (
    <Modal title="Change the gateway's config?" wide {...{ confirm, onDismiss }} onClose={onApplied}>
      <WhenReady loaded={loaded}>
        {(diff) => (diff.lines.length > 0 ? <DiffView diff={diff} /> : <p>The config already has this change.</p>)}
      </WhenReady>
    </Modal>
  );
}
