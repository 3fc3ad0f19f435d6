import { FolderOpen, FolderSearch, X } from "lucide-react";
import type { ReactElement } from "react";
import { IconButton } from "../common/fields.tsx";
import { act, showDialog, update, useStore } from "../store.ts";
import "./files.css";

/** The sidebar's recent files. */
export function FileList(): ReactElement {
  const { recentFiles = [], file, opening } = useStore((state) => state.desk) ?? {};
  return (
    <nav className="sessions files" aria-label="Files">
      <div className="bar">
        <h2 className="grow">Files</h2>
        <IconButton
          icon={FolderSearch}
          label="Browse OpenClaw's and Codex's files"
          onClick={() => showDialog({ kind: "browse" })}
        />
        <IconButton
          icon={FolderOpen}
          label="Open a file"
          keys="Ctrl+O"
          onClick={() => act("chooseFile", { to: "open" })}
        />
      </div>
      {opening && (
        <output className="bar loading">
          <span className="grow clip muted">Opening {opening}…</span>
          <IconButton icon={X} label="Cancel opening" onClick={() => act("cancelOpening", undefined)} />
        </output>
      )}
      {recentFiles.length === 0 && <p className="muted">Drop a session, store, export or rollout on the window.</p>}
      <ul>
        {recentFiles.map(({ title, ...request }) => (
          <li key={request.path}>
            <button
              type="button"
              className="line session"
              title={request.path}
              aria-current={request.path === file?.path}
              onClick={() => {
                update({ view: "session" });
                act("openFile", request);
              }}
            >
              <span className="clip">{title}</span>
            </button>
            <IconButton
              icon={X}
              label={`Take ${title} off the list`}
              onClick={() => act("closeFile", { path: request.path })}
            />
          </li>
        ))}
      </ul>
    </nav>
  );
}
