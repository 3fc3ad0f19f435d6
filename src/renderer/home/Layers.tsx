import { useState, type ReactElement } from "react";
import { plural } from "../../lifecycle/support/basics.ts";
import { formatBytes } from "../../lifecycle/support/bytes.ts";
import type { RecorderAction } from "../../lifecycle/workflows/watch/installation.ts";
import type { Layer } from "../../lifecycle/workflows/watch/layers.ts";
import { DiffView } from "../../report/DiffView.tsx";
import { call } from "../api.ts";
import { Button } from "../common/buttons.tsx";
import { Modal } from "../common/Modal.tsx";
import { WhenReady } from "../common/states.tsx";
import { useOnce } from "../queries.ts";

const TONES = { on: "tone-present", partly: "tone-warning", off: "" };
const LABELS = { install: "Install the recorder…", uninstall: "Uninstall the recorder…", clear: "Clear the trace…" };

/** What is being read, and what more could be. */
export function Layers({ layers }: { layers: Layer[] }): ReactElement {
  const [asked, ask] = useState<Layer["offer"]>();
  const close = (): void => ask(undefined);
  return (
    <>
      <details className="layers">
        <summary className="muted">
          What is being read:{" "}
          {layers.map(({ id, name, state }) => (
            <span key={id} className={`badge ${TONES[state]}`}>
              {name} {state}
            </span>
          ))}
        </summary>
        <ol className="watch-layers" aria-label="Layers">
          {layers.map(({ id, name, state, detail, offer }, index) => (
            <li key={id} aria-label={name}>
              <div className="bar">
                <strong>
                  {index + 1}. {name}
                </strong>
                <span className={`badge ${TONES[state]}`}>{state}</span>
                <span className="grow" />
                {offer && (
                  <Button label={LABELS[offer]} aria-label={LABELS[offer]} className="link" run={() => ask(offer)}>
                    {LABELS[offer].split(" ")[0]}…
                  </Button>
                )}
              </div>
              <small className="muted">{detail}</small>
            </li>
          ))}
        </ol>
      </details>
      {asked === "clear" ? <ClearDialog onClose={close} /> : asked && <RecorderDialog action={asked} onClose={close} />}
    </>
  );
}

function RecorderDialog({ action, onClose }: { action: RecorderAction; onClose(): void }): ReactElement {
  const loaded = useOnce("planRecorder", { action });
  const label = action === "install" ? "Install" : "Uninstall";
  const confirm = loaded.data && { label, run: () => call("changeRecorder", undefined) };
  return (
    <Modal title={`${label} the recorder?`} wide confirm={confirm} onClose={onClose}>
      <WhenReady loaded={loaded}>
        {({ configFile, pluginDir, diff }) => (
          <>
            <p>
              {action === "install"
                ? `The plugin goes into ${pluginDir}. It keeps a private copy of what the engine is given and what the model is sent, without credentials.`
                : `${pluginDir} is removed. What was recorded stays.`}{" "}
              A running gateway loads its plugins again at once, which takes some seconds. Restart it afterwards.
            </p>
            <p className="muted">The change to {configFile}:</p>
            <DiffView diff={diff} />
          </>
        )}
      </WhenReady>
    </Modal>
  );
}

function ClearDialog({ onClose }: { onClose(): void }): ReactElement {
  const loaded = useOnce("spentTrace", undefined);
  const confirm = loaded.data?.files ? { label: "Clear", run: () => call("clearTrace", undefined) } : undefined;
  return (
    <Modal title="Clear Codex's trace?" confirm={confirm} onClose={onClose}>
      <WhenReady loaded={loaded}>
        {({ files, bytes }) => (
          <p>
            {files > 0
              ? `This removes ${plural(files, "payload")}, ${formatBytes(bytes)}. A session that is open keeps its requests until it is closed; after that they cannot be shown again.`
              : "There is nothing to clear. What Codex wrote in the last minute stays."}
          </p>
        )}
      </WhenReady>
    </Modal>
  );
}
