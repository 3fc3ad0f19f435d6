import { useState, type ReactElement } from "react";
import { PROJECTION_MODES } from "../../lifecycle/domain/projection/modes.ts";
import type { Setup } from "../../lifecycle/domain/settings/setup.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { engineChoices, engineName } from "../common/engines.ts";
import { Field, Select } from "../common/fields.tsx";
import { Modal } from "../common/Modal.tsx";
import { PluginSettings } from "../settings/PluginSettings.tsx";
import { act } from "../store.ts";

const AS_RECORDED = "as recorded";

export function ReplayDialog({ status, turn }: { status: SessionStatus; turn: number }): ReactElement {
  const [change, setChange] = useState<Partial<Setup>>({});
  const set = <Key extends keyof Setup>(key: Key, value: Setup[Key] | typeof AS_RECORDED): void => {
    const { [key]: _replaced, ...others } = change;
    setChange(value === AS_RECORDED ? others : { ...others, [key]: value });
  };

  return (
    <Modal
      title={`Replay to turn ${turn}`}
      confirm={{ label: "Replay", run: async () => act("replay", { sessionId: status.id, turn, change }) }}
    >
      <p className="muted">
        A new branch starts with fresh engine state and goes through every turn up to this one, with the recorded
        replies. No tool runs again, and this session is not changed.
      </p>
      <Field label="Engine">
        <Select
          label="Engine"
          value={change.engine ?? AS_RECORDED}
          options={[AS_RECORDED, ...engineChoices(status)]}
          nameOf={engineName}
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
        sources={status.plugins}
        settings={change.plugins ?? status.setup.plugins}
        onChange={(plugins) => set("plugins", plugins)}
      />
    </Modal>
  );
}
