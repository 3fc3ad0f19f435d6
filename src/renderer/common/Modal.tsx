import { useRef, useState, type KeyboardEvent, type ReactElement, type ReactNode } from "react";
import { messageOf } from "../api.ts";
import { CommandGroup } from "../commands/commands.ts";
import { refresh } from "../query-client.ts";
import { closeDialog } from "../store.ts";
import { showModal } from "./show-modal.ts";
import { ErrorNotice } from "./states.tsx";

export interface Confirmation {
  label: string;
  run(): Promise<unknown>;
  /** Undoes a `run` that has not ended. Without it, the dialog cannot be dismissed meanwhile. */
  abort?(): void;
  /** Enter in a field confirms. Only for a dialog whose fields are all for that. */
  onEnter?: boolean;
}

interface Props {
  title: string;
  wide?: boolean;
  children: ReactNode;
  /** The dialog closes when this succeeds, and shows the error when it throws. */
  confirm?: Confirmation;
  dismissLabel?: string;
  onDismiss?: () => void;
  onClose?: () => void;
}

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
  const isSubmitting = useRef(false);

  async function submit(): Promise<void> {
    if (isSubmitting.current) return;
    isSubmitting.current = true;
    setError(undefined);
    setWorking(true);
    try {
      await confirm?.run();
      onClose();
    } catch (thrown) {
      setError(messageOf(thrown));
    } finally {
      isSubmitting.current = false;
      setWorking(false);
      refresh();
    }
  }

  /** An abort ends `run`, which then closes the dialog. */
  const dismiss = working ? (): void => confirm?.abort?.() : onDismiss;

  function onKeyDown(event: KeyboardEvent): void {
    const submits = event.key === "Enter" && event.target instanceof HTMLInputElement;
    if (submits && confirm && !confirm.onEnter) event.preventDefault();
    if (event.key !== "Escape" || !working) return;
    event.preventDefault();
    dismiss();
  }

  return (
    <dialog
      ref={showModal}
      className={wide ? "wide" : undefined}
      aria-label={title}
      onCancel={dismiss}
      onKeyDown={onKeyDown}
    >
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
          <button type="button" disabled={working && !confirm?.abort} onClick={dismiss}>
            {dismissLabel ?? (confirm ? "Cancel" : "Close")}
          </button>
          {confirm && (
            <button className="primary" aria-disabled={working}>
              {working ? "Working…" : confirm.label}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
