import { X } from "lucide-react";
import { useState, type ReactElement } from "react";
import type { SupervisionSettings } from "../../lifecycle/runtime/session/supervision-settings.ts";
import { call } from "../api.ts";
import { IconButton } from "../common/buttons.tsx";
import { Field } from "../common/fields.tsx";
import { Modal } from "../common/Modal.tsx";

const LOCAL_FIELDS = [
  { key: "codexHome", label: "Codex home", placeholder: "$CODEX_HOME, or ~/.codex" },
  { key: "command", label: "Codex binary", placeholder: "The bundled one" },
  { key: "url", label: "Or a running app-server", placeholder: "ws://127.0.0.1:4500" },
  { key: "tokenEnv", label: "Variable with its token", placeholder: "None" },
] as const;
const NODE_FIELDS = [
  { key: "name", label: "Name" },
  { key: "url", label: "WebSocket URL" },
  { key: "tokenEnv", label: "Token variable" },
] as const;

export function ConnectionsDialog({
  settings,
  onClose,
}: {
  settings: SupervisionSettings;
  onClose: () => void;
}): ReactElement {
  const [draft, setDraft] = useState(settings);
  const { nodes } = draft;
  const change = (changed: Partial<SupervisionSettings>): void => setDraft({ ...draft, ...changed });

  return (
    <Modal
      title="Connections"
      confirm={{ label: "Save", run: () => call("configureSupervision", draft) }}
      onClose={onClose}
    >
      <h2>This computer</h2>
      {LOCAL_FIELDS.map(({ key, label, placeholder }) => (
        <Field key={key} label={label}>
          <input
            value={draft[key] ?? ""}
            placeholder={placeholder}
            onChange={(event) => change({ [key]: event.target.value || undefined })}
          />
        </Field>
      ))}
      <h2>Paired nodes</h2>
      <p className="muted">App-servers on other computers. Their threads are only listed.</p>
      {nodes.map((node, index) => (
        <div key={index} className="bar node">
          {NODE_FIELDS.map(({ key, label }) => (
            <input
              key={key}
              className="grow"
              aria-label={`${label} of node ${index + 1}`}
              placeholder={label}
              required={key !== "tokenEnv"}
              value={node[key] ?? ""}
              onChange={(event) =>
                change({ nodes: nodes.with(index, { ...node, [key]: event.target.value || undefined }) })
              }
            />
          ))}
          <IconButton
            icon={X}
            label={`Remove node ${index + 1}`}
            run={() => change({ nodes: nodes.toSpliced(index, 1) })}
          />
        </div>
      ))}
      <button type="button" onClick={() => change({ nodes: [...nodes, { name: "", url: "" }] })}>
        Add a node
      </button>
    </Modal>
  );
}
