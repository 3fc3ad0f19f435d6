import { useState, type ReactElement } from "react";
import type { FoundFile, UsualFolder } from "../../lifecycle/formats/index/status.ts";
import { formatCount, formatTime } from "../../lifecycle/support/basics.ts";
import { formatBytes } from "../../lifecycle/support/bytes.ts";
import { Modal } from "../common/Modal.tsx";
import { WhenReady } from "../common/states.tsx";
import { useOnce } from "../queries.ts";
import { act, closeDialog } from "../store.ts";

/** What OpenClaw and Codex keep on this machine. */
export function BrowseDialog(): ReactElement {
  const [filter, setFilter] = useState("");
  const loaded = useOnce("usualFolders", undefined);
  return (
    <Modal title="OpenClaw's and Codex's files" wide>
      <input
        type="search"
        className="wide-input"
        aria-label="Filter files"
        placeholder="Filter by first prompt or path"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <WhenReady loaded={loaded}>
        {(folders) => folders.map((folder) => <Folder key={folder.name} folder={folder} filter={filter} />)}
      </WhenReady>
    </Modal>
  );
}

function open({ path }: FoundFile): void {
  closeDialog();
  act("openFile", { path });
}

function Folder({
  folder: { name, path, total, files },
  filter,
}: {
  folder: UsualFolder;
  filter: string;
}): ReactElement {
  const wanted = filter.trim().toLowerCase();
  const shown = files.filter((file) => `${file.firstPrompt ?? ""} ${file.path}`.toLowerCase().includes(wanted));
  return (
    <section aria-label={name}>
      <h2>
        {name}{" "}
        <span className="muted folder-path">
          {path}
          {total > files.length && ` · the newest ${files.length} of ${formatCount(total)}`}
        </span>
      </h2>
      {shown.length === 0 && <p className="muted">{total === 0 ? "Nothing was found here." : "Nothing matches."}</p>}
      {shown.map((file) => (
        <button key={file.path} type="button" className="line found-file" title={file.path} onClick={() => open(file)}>
          <span className="clip">{file.firstPrompt || file.path.slice(path.length + 1)}</span>
          <span className="muted">{file.formatName}</span>
          <span className="muted">{formatBytes(file.bytes)}</span>
          <span className="muted">{formatTime(file.modifiedAt)}</span>
        </button>
      ))}
    </section>
  );
}
