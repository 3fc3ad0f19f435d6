import { useState, type ReactElement } from "react";
import { COMPACTION_POLICIES, MODEL_SOURCES, SANDBOXES } from "../../lifecycle/session/choices.ts";
import type { SessionStatus } from "../../lifecycle/session/session.ts";
import type { Setup } from "../../lifecycle/session/setup.ts";
import { call } from "../api.ts";
import { Field, Select } from "../common/fields.tsx";
import { Modal } from "../common/Modal.tsx";
import { PluginSettings } from "./PluginSettings.tsx";
import { SignIn } from "./SignIn.tsx";

const SOURCE_NAMES: Record<Setup["modelSource"], string> = {
  offline: "The offline model, on this machine",
  endpoint: "A Responses endpoint",
  "sign-in": "Codex's own sign-in",
};

type KeysOf<Value> = { [Key in keyof Setup]-?: NonNullable<Setup[Key]> extends Value ? Key : never }[keyof Setup];

/** Changes the session on show, and what new sessions start with. */
export function SettingsDialog({ status }: { status: SessionStatus }): ReactElement {
  const [change, setChange] = useState<Partial<Setup>>({});
  const setup = { ...status.setup, ...change };
  const set = (more: Partial<Setup>): void => setChange({ ...change, ...more });

  /** A field with a placeholder may be left empty. */
  const input = (
    key: KeysOf<string | number>,
    type: "text" | "number",
    label: string,
    placeholder?: string,
  ): ReactElement => (
    <Field label={label}>
      <input
        type={type}
        step="any"
        required={placeholder === undefined}
        placeholder={placeholder}
        defaultValue={setup[key]}
        onChange={({ target }) =>
          set({
            [key]:
              target.value.trim() === "" ? undefined : type === "number" ? target.valueAsNumber : target.value.trim(),
          })
        }
      />
    </Field>
  );

  return (
    <Modal title="Settings" confirm={{ label: "Save", run: () => call("configure", { sessionId: status.id, change }) }}>
      <h2>Model</h2>
      <Field label="Source">
        <Select
          label="Source"
          value={setup.modelSource}
          options={MODEL_SOURCES}
          nameOf={(source) => SOURCE_NAMES[source]}
          onChange={(modelSource) => set({ modelSource })}
        />
      </Field>
      {setup.modelSource === "endpoint" && input("baseUrl", "text", "Base URL")}
      {setup.modelSource === "endpoint" && input("apiKeyEnv", "text", "Variable that holds the key")}
      {setup.modelSource !== "offline" && input("model", "text", "Model name")}
      {setup.modelSource === "sign-in" && <SignIn keyVariable={status.setup.apiKeyEnv} />}

      <h2>Context</h2>
      {input("tokenBudget", "number", "Token budget", "the model's window")}
      <Field
        label="/compact policy"
        help="engine-first asks an engine that owns compaction, then Codex. native-only asks Codex alone."
      >
        <Select
          label="/compact policy"
          value={setup.compaction}
          options={COMPACTION_POLICIES}
          onChange={(compaction) => set({ compaction })}
        />
      </Field>

      <h2>Codex</h2>
      {input("codexCommand", "text", "Codex binary", "the bundled one")}
      {input("workspace", "text", "Workspace", "a scratch folder")}
      <Field label="Sandbox">
        <Select label="Sandbox" value={setup.sandbox} options={SANDBOXES} onChange={(sandbox) => set({ sandbox })} />
      </Field>

      <h2>Time limits, in seconds</h2>
      {input("stepTimeoutSeconds", "number", "A plugin's step")}
      {input("compactionTimeoutSeconds", "number", "A compaction")}
      {input("interruptGraceSeconds", "number", "Confirming an interrupt")}

      <h2>Plugins</h2>
      <Field label="Run under Node's inspector" help="Attach your editor to port 9229.">
        <input
          type="checkbox"
          checked={setup.inspectPlugins}
          onChange={({ target }) => set({ inspectPlugins: target.checked })}
        />
      </Field>
      <PluginSettings sources={status.plugins} settings={setup.plugins} onChange={(plugins) => set({ plugins })} />
    </Modal>
  );
}
