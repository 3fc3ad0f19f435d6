/** A dialog's ref. Closing it before it leaves the page gives the focus back to whatever had it. */
export function showModal(dialog: HTMLDialogElement): () => void {
  dialog.showModal();
  return () => dialog.close();
}
