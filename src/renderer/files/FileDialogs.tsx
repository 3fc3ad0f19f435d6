import type { ReactNode } from "react";
import { BrowseDialog } from "./BrowseDialog.tsx";
import { useFileDialog } from "./dialogs.ts";
import { ExportDialog } from "./ExportDialog.tsx";
import { TryEngineDialog } from "./TryEngineDialog.tsx";

export function FileDialogs(): ReactNode {
  const dialog = useFileDialog((state) => state.dialog);
  if (dialog?.kind === "try") return <TryEngineDialog {...dialog} />;
  if (dialog?.kind === "export") return <ExportDialog sessionId={dialog.sessionId} />;
  return dialog && <BrowseDialog />;
}
