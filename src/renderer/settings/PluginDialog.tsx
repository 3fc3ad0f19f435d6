import { useState, type ReactElement } from "react";
import type { PluginSource } from "../../lifecycle/formats/plugin/source.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { call, choosePlugin } from "../api.ts";
import { Modal } from "../common/Modal.tsx";
import { useOnce } from "../queries.ts";
import { act } from "../store.ts";
import { confirmChange } from "./confirm-change.ts";
import { PluginSettings } from "./PluginSettings.tsx";

/** Finds a plugin, and takes its settings before any of its code runs. */
export function PluginDialog({ status }: { status: SessionStatus }): ReactElement {
  const [path, setPath] = useState("");
  const [plugins, setPlugins] = useState((status.nextSetup ?? status.setup).plugins);
  const found = useOnce("describePlugin", { path: path.trim() }, { keepPrevious: true }).data;

  return (
    <Modal title="Load a plugin" confirm={confirmChange("Load", status, { engine: path.trim(), plugins })}>
      <div className="bar">
        <input
          className="grow"
          aria-label="Plugin folder or entry file"
          placeholder="The plugin's folder or entry file"
          required
          value={path}
          onChange={(event) => setPath(event.target.value)}
        />
        <button type="button" onClick={() => void choosePlugin().then((chosen) => chosen && setPath(chosen))}>
          Browse…
        </button>
      </div>
      {found && "problem" in found && (
        <div className="notice">
          {found.problem}
          <div className="bar">
            {found.candidates.map((candidate) => (
              <button key={candidate} type="button" onClick={() => setPath(candidate)}>
                Use {candidate.split(/[\\/]/).slice(-2).join("/")}
              </button>
            ))}
          </div>
        </div>
      )}
      {found && "source" in found && (
        <PluginSettings
          paths={[path.trim()]}
          settings={plugins}
          onChange={(id, settings) => setPlugins({ ...plugins, [id]: settings })}
        />
      )}
    </Modal>
  );
}

export function TrustDialog({ plugin: { id, entry } }: { plugin: PluginSource }): ReactElement {
  return (
    <Modal
      title={`Run the plugin ${id}?`}
      confirm={{ label: "Run it", run: () => call("answerTrust", { allow: true }) }}
      dismissLabel="Do not run it"
      onDismiss={() => act("answerTrust", { allow: false })}
      onClose={() => undefined}
    >
      <code>{entry}</code>
      <p className="notice">
        <strong>This is not a sandbox.</strong> The plugin runs as you: it can read and change your files and use the
        network. Run it only if you trust it.
      </p>
      <p className="muted">
        It gets its own home and state folders, so it will not touch your real OpenClaw state by accident. You are asked
        only once.
      </p>
    </Modal>
  );
}
