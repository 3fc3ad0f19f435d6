import type { ReactElement } from "react";
import type { SessionStatus } from "../../lifecycle/session/session.ts";
import { call } from "../api.ts";
import { Modal } from "../common/Modal.tsx";
import { PreviewDialog } from "../composer/PreviewDialog.tsx";
import { EditDialog } from "../debugger/EditDialog.tsx";
import { ReplayDialog } from "../debugger/ReplayDialog.tsx";
import { PluginDialog, TrustDialog } from "../settings/PluginDialog.tsx";
import { SettingsDialog } from "../settings/SettingsDialog.tsx";
import { useStore, type DialogState } from "../store.ts";

export function Dialogs(): ReactElement {
  const dialog = useStore((state) => state.dialog);
  const { current, untrusted } = useStore((state) => state.desk) ?? {};
  return (
    <>
      {dialog && current && <OpenDialog dialog={dialog} status={current} />}
      {untrusted && <TrustDialog key={untrusted.entry} plugin={untrusted} />}
    </>
  );
}

function OpenDialog({ dialog, status }: { dialog: DialogState; status: SessionStatus }): ReactElement {
  switch (dialog.kind) {
    case "settings":
      return <SettingsDialog status={status} />;
    case "plugin":
      return <PluginDialog status={status} />;
    case "edit":
      return <EditDialog sessionId={status.id} spanId={dialog.spanId} />;
    case "replay":
      return <ReplayDialog status={status} turn={dialog.turn} />;
    case "preview":
      return <PreviewDialog sessionId={status.id} draft={dialog.draft} />;
    case "delete":
      return (
        <Modal
          title="Delete this session?"
          confirm={{ label: "Delete", run: () => call("deleteSession", { sessionId: dialog.sessionId }) }}
        >
          <p>
            The transcripts, recording, engine state and scratch workspace of “{dialog.title}” are deleted for good.
          </p>
        </Modal>
      );
  }
}
