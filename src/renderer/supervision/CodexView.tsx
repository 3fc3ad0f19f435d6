import { ChevronRight } from "lucide-react";
import { useState, type ReactElement } from "react";
import type { SupervisionSettings } from "../../lifecycle/runtime/session/supervision-settings.ts";
import { Segments } from "../common/fields.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { useCall } from "../common/use-query.ts";
import { act, update, useStore } from "../store.ts";
import { ConnectionsDialog } from "./ConnectionsDialog.tsx";
import "./supervision.css";
import { ThreadTable } from "./ThreadTable.tsx";

/** No paired node can have this name. */
const HERE = "";

/** The sidebar's way to the view. */
export function CodexLink(): ReactElement {
  const shown = useStore((state) => state.view === "codex");
  return (
    <nav className="sessions codex-link" aria-label="Supervision">
      <button type="button" className="line session" aria-current={shown} onClick={() => update({ view: "codex" })}>
        <span className="grow">Your Codex threads</span>
        <ChevronRight size={15} />
      </button>
    </nav>
  );
}

/** The threads of the user's own Codex, and of paired nodes. */
export function CodexView(): ReactElement {
  const loaded = useCall("supervision", undefined);
  return (
    <section className="codex-view" aria-label="Your Codex threads">
      <WhenReady loaded={loaded}>{(settings) => <Supervision settings={settings} />}</WhenReady>
    </section>
  );
}

function Supervision({ settings }: { settings: SupervisionSettings }): ReactElement {
  const { enabled, nodes } = settings;
  const [editing, setEditing] = useState(false);
  const [chosen, setChosen] = useState(HERE);
  const node = nodes.find(({ name }) => name === chosen)?.name;

  return (
    <>
      <div className="bar">
        <h1>Your Codex threads</h1>
        {enabled && nodes.length > 0 && (
          <Segments
            label="Computer"
            value={node ?? HERE}
            options={[HERE, ...nodes.map(({ name }) => name)]}
            nameOf={(name) => name || "This computer"}
            onChange={setChosen}
          />
        )}
        <span className="grow" />
        <button type="button" onClick={() => setEditing(true)}>
          Connections…
        </button>
        <button
          type="button"
          className={enabled ? undefined : "primary"}
          onClick={() => act("configureSupervision", { ...settings, enabled: !enabled })}
        >
          {enabled ? "Switch off" : "Switch on"}
        </button>
      </div>
      {enabled ? (
        <ThreadTable key={JSON.stringify([settings, node])} node={node} />
      ) : (
        <Empty title="Supervision is off">
          Switched on, it lists the threads in your own Codex home without resuming any. You can then go on from one as
          a branch, or archive it.
        </Empty>
      )}
      {editing && <ConnectionsDialog settings={settings} onClose={() => setEditing(false)} />}
    </>
  );
}
