import { useRef, useState, type ReactElement } from "react";
import { formatTime } from "../../lifecycle/support/basics.ts";
import type { Activity, PageRequest } from "../../lifecycle/workflows/supervision/catalog.ts";
import type { CatalogRow } from "../../lifecycle/workflows/supervision/supervisor.ts";
import { call } from "../api.ts";
import { useCommands } from "../commands/commands.ts";
import { Button } from "../common/buttons.tsx";
import { Modal } from "../common/Modal.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { useOnce } from "../queries.ts";
import { attempt, update } from "../store.ts";

const MEANINGS: Record<Activity, string> = {
  active: "A turn is running",
  idle: "Loaded, with no turn running",
  unknown: "Not loaded on this connection. Another process may be running it",
  error: "Codex reports an error in it",
};

/** Asks for a page only when the user does, since each may start an app-server. */
export function ThreadTable({ node }: { node?: string }): ReactElement {
  const [search, setSearch] = useState("");
  const [cursors, setCursors] = useState<string[]>([]);
  const [version, setVersion] = useState(0);
  const reload = (): void => setVersion(version + 1);

  const searchForm = useRef<HTMLFormElement>(null);
  useCommands([{ label: "Refresh", run: () => searchForm.current?.requestSubmit() }]);

  function find(form: FormData): void {
    setSearch((form.get("search") as string).trim());
    setCursors([]);
    reload();
  }
  return (
    <>
      <form ref={searchForm} className="bar" action={find}>
        <input
          type="search"
          name="search"
          className="grow"
          aria-label="Search the titles"
          placeholder="Search the titles"
          defaultValue={search}
        />
        <button>Refresh</button>
      </form>
      <Page
        key={version}
        request={{ node, search, cursor: cursors.at(-1) }}
        onNewer={cursors.length > 0 ? () => setCursors(cursors.slice(0, -1)) : undefined}
        onOlder={(cursor) => setCursors([...cursors, cursor])}
        onChanged={reload}
      />
    </>
  );
}

interface PageProps {
  request: PageRequest & { node?: string };
  onNewer?: () => void;
  onOlder: (cursor: string) => void;
  onChanged: () => void;
}

function Page({ request, onNewer, onOlder, onChanged }: PageProps): ReactElement {
  const loaded = useOnce("codexThreads", request);
  const [archiving, setArchiving] = useState<CatalogRow>();
  return (
    <WhenReady loaded={loaded}>
      {({ rows, nextCursor }) => (
        <>
          {request.node && rows[0] && <p className="notice info">{rows[0].cannotContinue}.</p>}
          {rows.length === 0 ? (
            <Empty title="No threads">
              {request.search ? "No title has this text." : "Archived ones are left out."}
            </Empty>
          ) : (
            <table>
              <thead>
                <tr>
                  {["Thread", "Status", "Model", "Updated", "Actions"].map((heading) => (
                    <th key={heading}>{heading}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {rows.map((row) => (
                  <Row key={row.id} row={row} explains={!request.node} onArchive={() => setArchiving(row)} />
                ))}
              </tbody>
            </table>
          )}
          <div className="bar">
            {onNewer && <Button label="Newer" run={onNewer} />}
            {nextCursor && <Button label="Older" run={() => onOlder(nextCursor)} />}
          </div>
          {archiving && (
            <ArchiveDialog thread={archiving} onArchived={onChanged} onClose={() => setArchiving(undefined)} />
          )}
        </>
      )}
    </WhenReady>
  );
}

function Row({
  row,
  explains,
  onArchive,
}: {
  row: CatalogRow;
  explains: boolean;
  onArchive: () => void;
}): ReactElement {
  const { id: threadId, title, cwd, activity, model, updatedAt, chatId, cannotContinue, cannotArchive } = row;
  async function goOn(): Promise<void> {
    if (await attempt("continueThread", { threadId })) update({ view: "session" });
  }
  return (
    <tr>
      <th scope="row" title={threadId}>
        <div className="clip">{title}</div>
        <div className="clip muted">{cwd}</div>
      </th>
      <td>
        <span className={`badge activity-${activity}`} title={MEANINGS[activity]}>
          {activity === "unknown" ? "stored" : activity}
        </span>
      </td>
      <td>{model}</td>
      <td>{formatTime(updatedAt)}</td>
      <td>
        <div className="bar">
          <Button
            label={chatId ? "Open its chat" : "Continue as branch"}
            disabled={cannotContinue !== undefined}
            title={cannotContinue}
            run={() => void goOn()}
          />
          <Button label="Archive…" disabled={cannotArchive !== undefined} title={cannotArchive} run={onArchive} />
        </div>
        {explains && cannotArchive && <div className="muted">{cannotArchive}</div>}
      </td>
    </tr>
  );
}

function ArchiveDialog({
  thread,
  onArchived,
  onClose,
}: {
  thread: CatalogRow;
  onArchived: () => void;
  onClose: () => void;
}): ReactElement {
  const [nothingElseRunsIt, setConfirmed] = useState(false);
  const run = (): Promise<void> => call("archiveThread", { threadId: thread.id, nothingElseRunsIt }).then(onArchived);
  return (
    <Modal title="Archive this thread?" confirm={{ label: "Archive", run }} onClose={onClose}>
      <p>
        Codex archives “{thread.title}” together with the threads that it spawned. Turnscope cannot see whether another
        Codex process is using them.
      </p>
      <label className="bar">
        <input type="checkbox" checked={nothingElseRunsIt} onChange={(event) => setConfirmed(event.target.checked)} />
        Nothing else is running this thread
      </label>
    </Modal>
  );
}
