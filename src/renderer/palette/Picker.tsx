import { Command } from "cmdk";
import type { ReactElement, ReactNode } from "react";
import { showModal } from "../common/show-modal.ts";
import "./palette.css";

interface Props {
  label: string;
  placeholder: string;
  text: string;
  onChange: (text: string) => void;
  onClose: () => void;
  children: ReactNode;
}

function showSelected(dialog: HTMLDialogElement): () => void {
  const close = showModal(dialog);
  dialog.querySelector("input")?.select();
  return close;
}

/** A box to type in, over a list to choose from with the arrow keys. Its owner filters the list. */
export function Picker({ label, placeholder, text, onChange, onClose, children }: Props): ReactElement {
  return (
    <dialog ref={showSelected} className="picker" aria-label={label} closedby="any" onClose={onClose}>
      <Command label={label} shouldFilter={false} vimBindings={false} loop>
        <Command.Input placeholder={placeholder} value={text} onValueChange={onChange} />
        <Command.List>{children}</Command.List>
      </Command>
    </dialog>
  );
}
