import { useState, type ReactElement } from "react";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import type { ShownFile } from "../../lifecycle/analysis/worker/open-files.ts";
import { WATCH } from "../../lifecycle/app/state.ts";
import { PROJECTION_MODES } from "../../lifecycle/domain/projection/modes.ts";
import type { PausableStep } from "../../lifecycle/domain/settings/choices.ts";
import type { Setup } from "../../lifecycle/domain/settings/setup.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { call, choosePlugin } from "../api.ts";
import { useDraft } from "../common/drafts.ts";
import { useEngines } from "../common/engines.ts";
import { Field, Select } from "../common/fields.tsx";
import { Modal } from "../common/Modal.tsx";
import { useConversation, useLive } from "../queries.ts";
import { pluginPathsOf, PluginSettings } from "../settings/PluginSettings.tsx";
import { useStore } from "../store.ts";
import { Preview } from "./Preview.tsx";
const [AS_IT_WAS, CHOOSE_PLUGIN, NEVER] = ["as it was", "Choose a plugin's folder…", "never"] as const;
const SIDES = ["Before", "After"] as const;
/** Every turn has these, whatever its engine. */
const STOPS: PausableStep[] = ["read-mirror", "assemble", "project", "before_prompt_build", "model-turn"];

interface Props {
  status: SessionStatus;
  /** Without one, it goes on from a session's end. */
  entry?: TimelineEntry;
  /** It is previewed at once. */
  draft?: string;
}

/** The timeline has only the start of a prompt. So has the step, when the prompt is huge. */
function promptIn(input: string | undefined): string | undefined {
  return input?.endsWith("}") ? (JSON.parse(input) as { prompt?: string }).prompt : undefined;
}

/** As much as a file says of how its turn was set up. */
function useSetupIn(entry: TimelineEntry | undefined, file: ShownFile | undefined): Partial<Setup> {
  const engines = useLive(WATCH, "watchSummary", undefined).data?.engines;
  const { engine = "", runtime, tokenBudget } = (file && entry?.setup) ?? {};
  return {
    ...(file?.watched && { host: "openclaw", runtime: runtime === "codex" ? runtime : "openclaw" }),
    ...(engines?.[engine] && { engine: engines[engine] }),
    ...(tokenBudget && { tokenBudget }),
  };
}

/** Goes on from a point of a session or a file with some set-up, as a preview or in a new session. */
export function GoOnDialog({ status, entry, draft }: Props): ReactElement {
  const { id: sessionId, setup } = status;
  const file = useStore((state) => state.app?.file);
  const [side, setSide] = useState<(typeof SIDES)[number]>(file ? "Before" : "After");
  const [chosen, setChosen] = useState<Partial<Setup>>({});
  const [typed, setTyped] = useDraft<string | undefined>(`prompt ${sessionId} ${entry?.id ?? draft}`, draft);
  const [pauseAfter, setPauseAfter] = useState<PausableStep | typeof NEVER>(NEVER);
  const own = promptIn(useConversation(sessionId, "span", { spanId: entry?.id ?? 0 }).data?.input);

  const inFile = useSetupIn(entry, file);
  const change = { ...inFile, ...chosen };
  const engines = useEngines(...(change.engine ? [change.engine] : []));
  const prompt = typed ?? (side === "Before" && entry?.turn ? (own ?? entry.text) : "");
  const at = entry && (file ? entry.id + Number(side === "After") : (entry.turn ?? undefined));
  const departure = { sessionId, at, change, prompt };
  const [previewed, setPreviewed] = useState(draft && JSON.stringify(departure));

  function set<Key extends keyof Setup>(key: Key, value: Setup[Key] | undefined): void {
    const { [key]: _replaced, ...others } = chosen;
    setChosen(value === undefined || value === AS_IT_WAS ? others : { ...others, [key]: value });
  }
  const chooseEngine = async (choice: string): Promise<void> =>
    set("engine", choice === CHOOSE_PLUGIN ? ((await choosePlugin()) ?? chosen.engine) : choice);
  const goOn = (): Promise<void> =>
    call("goOn", { ...departure, pauseAfter: pauseAfter === NEVER ? undefined : pauseAfter });
  const place = entry?.turn ? `turn ${entry.turn}` : entry?.kind === "compaction" ? "this compaction" : entry?.text;

  return (
    <Modal
      title={`Go on from ${place ?? "here"}`}
      wide
      confirm={{ label: "Go on in a new session", run: goOn }}
      dismissLabel="Close"
    >
      <p className="muted">
        {file
          ? "A new session gets a copy of the history, and the model in your settings. Its engine starts with fresh state. The file is not changed."
          : "A new session goes through the turns so far with their recorded replies, and a fresh engine. No tool runs again, and this session is not changed."}
      </p>
      <div className="go-on">
        {file && (
          <Field label="History">
            <Select
              label="History"
              value={side}
              options={SIDES}
              nameOf={(each) => `${each} ${place}`}
              onChange={setSide}
            />
          </Field>
        )}
        <Field label="Engine">
          <Select
            label="Engine"
            value={change.engine ?? (file ? setup.engine : AS_IT_WAS)}
            options={[...(file ? [] : [AS_IT_WAS]), ...engines.options, CHOOSE_PLUGIN]}
            nameOf={engines.nameOf}
            onChange={(choice) => void chooseEngine(choice)}
          />
        </Field>
        <Field label="Projection">
          <Select
            label="Projection"
            value={change.projection ?? (file ? setup.projection : AS_IT_WAS)}
            options={[...(file ? [] : [AS_IT_WAS]), "auto", ...PROJECTION_MODES]}
            onChange={(mode) => set("projection", mode === AS_IT_WAS ? undefined : mode)}
          />
        </Field>
        <Field label="Token budget">
          <input
            type="number"
            min={100}
            placeholder={file ? String(inFile.tokenBudget ?? setup.tokenBudget ?? "the model's window") : AS_IT_WAS}
            defaultValue={change.tokenBudget}
            onChange={({ target }) => set("tokenBudget", target.valueAsNumber || undefined)}
          />
        </Field>
        <Field label="Pause after">
          <Select label="Pause after" value={pauseAfter} options={[NEVER, ...STOPS]} onChange={setPauseAfter} />
        </Field>
      </div>
      <PluginSettings
        paths={draft === undefined || change.engine ? pluginPathsOf({ ...setup, ...change }) : []}
        settings={{ ...setup.plugins, ...change.plugins }}
        onChange={(id, settings) => set("plugins", { ...change.plugins, [id]: settings })}
      />
      <Field label="Next prompt">
        <textarea rows={2} value={prompt} onChange={({ target }) => setTyped(target.value)} />
      </Field>
      <div className="bar preview-bar">
        <button type="button" disabled={prompt.trim() === ""} onClick={() => setPreviewed(JSON.stringify(departure))}>
          Preview
        </button>
        <span className="muted">
          A preview sends nothing. In the new session the prompt{" "}
          {pauseAfter === NEVER ? "waits in the composer" : "is sent at once"}.
        </span>
      </div>
      {/* Figures stand only under the choices that they were made for. */}
      {previewed === JSON.stringify(departure) && <Preview status={status} departure={departure} />}
    </Modal>
  );
}
