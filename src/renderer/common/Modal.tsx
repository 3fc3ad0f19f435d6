import { useState, type ReactElement, type ReactNode } from "react";
import { messageOf } from "../api.ts";
import { CommandGroup } from "../commands/commands.ts";
import { refresh } from "../query-client.ts";
import { closeDialog } from "../store.ts";
import { ErrorNotice } from "./states.tsx";

interface Props {
  title: string;
  wide?: boolean;
  children: ReactNode;
  /** The dialog closes when this succeeds, and shows the error when it throws. */
  confirm?: { label: string; run(): Promise<unknown> };
  dismissLabel?: string;
  onDismiss?: () => void;
  onClose?: () => void;
}

const showModal = (dialog: HTMLDialogElement | null): void => dialog?.showModal();

export function Modal({
  title,
  wide,
  children,
  confirm,
  dismissLabel,
  onClose = closeDialog,
  onDismiss = onClose,
}: Props): ReactElement {
  const [error, setError] = useState<string>();
  const [working, setWorking] = useState(false);

  async function submit(): Promise<void> {
    setWorking(true);
    try {
      await confirm?.run();
      onClose();
    } catch (thrown) {
      setError(messageOf(thrown));
    } finally {
      setWorking(false);
      refresh();
    }
  }

  return (
    <dialog ref={showModal} className={wide ? "wide" : undefined} aria-label={title} onCancel={onDismiss}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (confirm) void submit();
        }}
      >
        <h1>{title}</h1>
        <div className="dialog-body">
          <CommandGroup value={undefined}>{children}</CommandGroup>
        </div>
        {error && <ErrorNotice>{error}</ErrorNotice>}
        <footer>
          <button type="button" onClick={onDismiss}>
            {dismissLabel ?? (confirm ? "Cancel" : "Close")}
          </button>
          {confirm && (
            <button className="primary" disabled={working}>
              {working ? "Working…" : confirm.label}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
