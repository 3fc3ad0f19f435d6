import { FolderOpen, X } from "lucide-react";
import type { ReactElement } from "react";
import type { RecentFile } from "../../lifecycle/app/state.ts";
import { OPEN_FILE, reopening } from "../commands/file-commands.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import "./files.css";
import { act, useStore } from "../store.ts";
import { distinctEndings } from "./paths.ts";

/** The sidebar's recent files. */
export function FileList(): ReactElement {
  const { recentFiles = [], file, opening } = useStore((state) => state.app) ?? {};
  const endings = distinctEndings(recentFiles.map(({ path }) => path));
  /** Where it is, if its title does not tell it from another. */
  const placeOf = ({ title }: RecentFile, index: number): string | undefined =>
    recentFiles.some((other, at) => at !== index && other.title === title) ? endings[index] : undefined;
  return (
    <nav className="sessions files" aria-label="Files">
      <div className="bar">
        <h2 className="grow">Recent files</h2>
        <IconButton icon={FolderOpen} {...OPEN_FILE} />
      </div>
      {opening && (
        <output className="bar loading">
          <span className="grow clip muted">Opening {opening}…</span>
          <IconButton icon={X} label="Cancel opening" run={() => act("cancelOpening", undefined)} />
        </output>
      )}
      {recentFiles.length === 0 && <p className="muted">Drop a session, store, export or rollout on the window.</p>}
      <ul>
        {recentFiles.map((recent, index) => (
          <li key={recent.path}>
            <Button
              className="line session"
              title={recent.path}
              aria-current={recent.path === file?.path}
              {...reopening(recent)}
            >
              <span className="clip">{recent.title}</span>
              {placeOf(recent, index) && <small>{placeOf(recent, index)}</small>}
            </Button>
            <IconButton
              icon={X}
              label={`Take ${recent.title} off the list`}
              run={() => act("closeFile", { path: recent.path })}
            />
          </li>
        ))}
      </ul>
    </nav>
  );
}
