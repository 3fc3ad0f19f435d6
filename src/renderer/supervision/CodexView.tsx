import { useState, type ReactElement } from "react";
import type { SupervisionSettings } from "../../lifecycle/runtime/session/supervision-settings.ts";
import { Button } from "../common/buttons.tsx";
import { Segments } from "../common/fields.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { useLive } from "../queries.ts";
import "./supervision.css";
import { APPLICATION } from "../query-client.ts";
import { act } from "../store.ts";
import { ConnectionsDialog } from "./ConnectionsDialog.tsx";
import { ThreadTable } from "./ThreadTable.tsx";

/** No paired node can have this name. */
const HERE = "";

/** The threads of the user's own Codex, and of paired nodes. */
export function CodexView(): ReactElement {
  const loaded = useLive(APPLICATION, "supervision", undefined);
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
        <Button label="Connections…" run={() => setEditing(true)} />
        <Button
          label={enabled ? "Switch off" : "Switch on"}
          className={enabled ? undefined : "primary"}
          run={() => act("configureSupervision", { ...settings, enabled: !enabled })}
        />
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
