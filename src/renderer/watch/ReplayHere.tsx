import { StepForward } from "lucide-react";
import { useState, type ReactElement } from "react";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import { WATCH } from "../../lifecycle/app/state.ts";
import type { PausableStep } from "../../lifecycle/domain/settings/choices.ts";
import { call, choosePlugin } from "../api.ts";
import { Button } from "../common/buttons.tsx";
import { useEngines } from "../common/engines.ts";
import { Field, Select } from "../common/fields.tsx";
import { Modal } from "../common/Modal.tsx";
import { useLive } from "../queries.ts";

const CHOOSE_PLUGIN = "Choose a plugin's folder…";
/** Every turn has these, whatever its engine. */
const STOPS: PausableStep[] = ["read-mirror", "assemble", "project", "before_prompt_build", "model-turn"];

/** Takes a turn that happened in a gateway into the debugger. */
export function ReplayHere({ entry }: { entry?: TimelineEntry }): ReactElement {
  // The selection may move on to a newer turn while the dialog is open.
  const [asked, ask] = useState<TimelineEntry>();
  const engines = useLive(WATCH, "watchSummary", undefined).data?.engines;
  return (
    <>
      <Button label="Replay here…" disabled={!entry?.turn} run={() => ask(entry)}>
        <StepForward size={14} /> Replay here…
      </Button>
      {asked && (
        <ReplayHereDialog entry={asked} own={engines?.[asked.setup?.engine ?? ""]} onClose={() => ask(undefined)} />
      )}
    </>
  );
}

interface Props {
  entry: TimelineEntry;
  /** The folder of the plugin that ran it. */
  own?: string;
  onClose(): void;
}

function ReplayHereDialog({ entry: { id: rootId, turn, setup }, own, onClose }: Props): ReactElement {
  const [engine, setEngine] = useState(own ?? "legacy");
  const [breakpoint, setBreakpoint] = useState<PausableStep>("assemble");
  const engines = useEngines(own ?? engine, engine);
  const change = {
    engine,
    host: "openclaw" as const,
    runtime: setup?.runtime === "codex" ? ("codex" as const) : ("openclaw" as const),
    ...(setup?.tokenBudget ? { tokenBudget: setup.tokenBudget } : {}),
  };
  const chooseEngine = async (choice: string): Promise<void> =>
    setEngine(choice === CHOOSE_PLUGIN ? ((await choosePlugin()) ?? engine) : choice);

  return (
    <Modal
      title={`Replay turn ${turn} here`}
      confirm={{ label: "Replay", run: () => call("replayHere", { rootId, change, breakpoint }) }}
      onClose={onClose}
    >
      <p className="muted">
        A new session gets a copy of the history and sends this turn's prompt, to the model in your settings. The engine
        starts with fresh state and without the gateway's config. Your OpenClaw is not touched.
      </p>
      <Field label="Engine to replay with">
        <Select
          label="Engine to replay with"
          value={engine}
          options={[...engines.options, CHOOSE_PLUGIN]}
          nameOf={(each) => (each === own ? `${setup?.engine}, as in the gateway` : engines.nameOf(each))}
          onChange={(choice) => void chooseEngine(choice)}
        />
      </Field>
      <Field label="Pause after">
        <Select label="Pause after" value={breakpoint} options={STOPS} onChange={setBreakpoint} />
      </Field>
    </Modal>
  );
}
