import type { ReactElement, ReactNode } from "react";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { call } from "../api.ts";
import { PathDialog } from "../browser/PathDialog.tsx";
import { useCommands } from "../commands/commands.ts";
import { NEW_ENGINE } from "../commands/file-commands.ts";
import { Modal } from "../common/Modal.tsx";
import { EditDialog } from "../debugger/EditDialog.tsx";
import { GoOnDialog } from "../debugger/GoOnDialog.tsx";
import { ExportDialog } from "../files/ExportDialog.tsx";
import { TracesDialog } from "../files/TracesDialog.tsx";
import { NewEngineDialog } from "../settings/NewEngineDialog.tsx";
import { PluginDialog, TrustDialog } from "../settings/PluginDialog.tsx";
import { SettingsDialog } from "../settings/SettingsDialog.tsx";
import { useStore, type DialogState } from "../store.ts";

export function Dialogs(): ReactElement {
  const dialog = useStore((state) => state.dialog);
  const choosing = useStore((state) => state.choosing);
  useCommands([NEW_ENGINE]);
  const { current, untrusted } = useStore((state) => state.app) ?? {};
  return (
    <>
      {dialog && <OpenDialog dialog={dialog} status={current} />}
      {choosing && <PathDialog {...choosing} />}
      {untrusted && <TrustDialog key={untrusted.entry} plugin={untrusted} />}
    </>
  );
}

function OpenDialog({ dialog, status }: { dialog: DialogState; status?: SessionStatus }): ReactNode {
  switch (dialog.kind) {
    case "settings":
      return status && <SettingsDialog status={status} />;
    case "plugin":
      return status && <PluginDialog status={status} />;
    case "new-engine":
      return <NewEngineDialog />;
    case "edit":
      return status && <EditDialog sessionId={status.id} spanId={dialog.spanId} />;
    case "go-on":
      return status && <GoOnDialog status={status} {...dialog} />;
    case "export":
      return <ExportDialog sessionId={dialog.sessionId} />;
    case "traces":
      return <TracesDialog sessionId={dialog.sessionId} />;
    case "delete-result":
      return (
        <Modal
          title="Delete this result?"
          confirm={{ label: "Delete", run: () => call("deleteEvaluation", { id: dialog.id }) }}
        >
          <p>“{dialog.name}” is deleted for good. The sessions that it was made from stay.</p>
        </Modal>
      );
    case "delete":
      return (
        <Modal
          title="Delete this session?"
          confirm={{ label: "Delete", run: () => call("deleteSession", { sessionId: dialog.sessionId }) }}
        >
          <p>
            The transcripts, recording, engine state, scratch workspace and evaluations of “{dialog.title}” are deleted
            for good, and so are the Codex threads that it began. A thread in your own Codex, or on a remote app-server,
            stays there.
          </p>
        </Modal>
      );
  }
}
