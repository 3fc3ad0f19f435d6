import { ImagePlus, X } from "lucide-react";
import { useRef, type ReactElement } from "react";
import { IMAGE_LIMITS, IMAGE_TYPES } from "../../lifecycle/domain/settings/choices.ts";
import { formatBytes } from "../../lifecycle/support/bytes.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { update } from "../store.ts";

export const isImage = ({ type }: { type: string }): boolean => type.startsWith("image/");

/** Refuses a file that is too large before any of it is read. */
export function withinLimit({ name, size }: File): boolean {
  const fits = size <= IMAGE_LIMITS.bytes;
  if (!fits) update({ error: `${name} is larger than the limit of ${formatBytes(IMAGE_LIMITS.bytes)}` });
  return fits;
}

export function AttachButton({ attach }: { attach: (files: File[]) => void }): ReactElement {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={ImagePlus} label="Attach images" run={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        hidden
        multiple
        accept={IMAGE_TYPES.join()}
        onChange={({ target }) => {
          attach([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}

export function Attachments({ files, onChange }: { files: File[]; onChange: (files: File[]) => void }): ReactElement {
  return (
    <div className="bar attachments">
      {files.map((file, index) => (
        <Button
          key={`${index} ${file.name}`}
          label={`Remove ${file.name}`}
          aria-label={`Remove ${file.name}`}
          run={() => onChange(files.toSpliced(index, 1))}
        >
          {file.name} <X size={12} />
        </Button>
      ))}
    </div>
  );
}

export const base64Of = async (file: File): Promise<string> => new Uint8Array(await file.arrayBuffer()).toBase64();
