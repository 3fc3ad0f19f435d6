import { useState, type ReactElement } from "react";
import { PROJECTION_MODES } from "../../lifecycle/domain/projection/modes.ts";
import type { Setup } from "../../lifecycle/domain/settings/setup.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { call } from "../api.ts";
import { useEngines } from "../common/engines.ts";
import { Field, Select } from "../common/fields.tsx";
import { Modal } from "../common/Modal.tsx";
import { pluginPathsOf, PluginSettings } from "../settings/PluginSettings.tsx";

const AS_RECORDED = "as recorded";

export function ReplayDialog({ status, turn }: { status: SessionStatus; turn: number }): ReactElement {
  const [change, setChange] = useState<Partial<Setup>>({});
  const engines = useEngines();
  const { setup } = status;
  const set = <Key extends keyof Setup>(key: Key, value: Setup[Key] | typeof AS_RECORDED): void => {
    const { [key]: _replaced, ...others } = change;
    setChange(value === AS_RECORDED ? others : { ...others, [key]: value });
  };

  return (
    <Modal
      title={`Replay to turn ${turn}`}
      confirm={{ label: "Replay", run: () => call("replay", { sessionId: status.id, turn, change }) }}
    >
      <p className="muted">
        A new branch starts with fresh engine state and goes through every turn up to this one, with the recorded
        replies. Each turn has the settings that it had, except those that you change here. No tool runs again, and this
        session is not changed.
      </p>
      <Field label="Engine">
        <Select
          label="Engine"
          value={change.engine ?? AS_RECORDED}
          options={[AS_RECORDED, ...engines.options]}
          nameOf={engines.nameOf}
          onChange={(engine) => set("engine", engine)}
        />
      </Field>
      <Field label="Projection">
        <Select
          label="Projection"
          value={change.projection ?? AS_RECORDED}
          options={[AS_RECORDED, "auto", ...PROJECTION_MODES]}
          onChange={(mode) => set("projection", mode)}
        />
      </Field>
      <Field label="Token budget">
        <input
          type="number"
          min={100}
          placeholder={AS_RECORDED}
          onChange={({ target }) => set("tokenBudget", target.value ? target.valueAsNumber : AS_RECORDED)}
        />
      </Field>
      <PluginSettings
        paths={pluginPathsOf({ ...setup, ...change })}
        settings={{ ...setup.plugins, ...change.plugins }}
        onChange={(id, settings) => set("plugins", { ...change.plugins, [id]: settings })}
      />
    </Modal>
  );
}
