import { useState, type ReactElement } from "react";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import type { Request } from "../../preload/contract.ts";
import { call, choosePlugin } from "../api.ts";
import { setDraft, useDraft } from "../common/drafts.ts";
import { useEngines } from "../common/engines.ts";
import { Field, Select } from "../common/fields.tsx";
import { Modal } from "../common/Modal.tsx";
import { WhenReady } from "../common/states.tsx";
import { messageDraftOf } from "../composer/Composer.tsx";
import { ContextPane } from "../inspector/ContextPane.tsx";
import { InstructionsPane } from "../inspector/InstructionsPane.tsx";
import { useConversation, useOnce } from "../queries.ts";
import { useStore } from "../store.ts";

const CHOOSE_PLUGIN = "Choose a plugin's folder…";
const SIDES = ["Before", "After"] as const;

/** The timeline has only the start of a prompt. So has the step, when the prompt is huge. */
function promptIn(input: string | undefined): string | undefined {
  return input?.endsWith("}") ? (JSON.parse(input) as { prompt?: string }).prompt : undefined;
}

/** Gives the history at one entry of a file to an engine: to see what it assembles, or to go on from there. */
export function TryEngineDialog({ fileId, entry }: { fileId: string; entry: TimelineEntry }): ReactElement {
  const status = useStore((state) => state.app?.current);
  const [side, setSide] = useState<(typeof SIDES)[number]>("Before");
  const [engine, setEngine] = useState(status?.setup.engine ?? "legacy");
  const [tokenBudget, setTokenBudget] = useState(entry.setup?.tokenBudget || status?.setup.tokenBudget);
  const [typed, setTyped] = useDraft<string | undefined>(`prompt ${fileId} ${entry.id}`, undefined);
  const engines = useEngines(engine);
  const [tried, setTried] = useState<string>();
  const own = promptIn(useConversation(fileId, "span", { spanId: entry.id }).data?.input);

  const prompt = typed ?? (side === "Before" && entry.turn ? (own ?? entry.text) : "");
  const trial = {
    before: side === "Before" ? entry.id : entry.id + 1,
    change: { engine, ...(tokenBudget && { tokenBudget }) },
  };
  const request = { ...trial, prompt };
  const goOn = async (): Promise<void> => setDraft(messageDraftOf(await call("continueFile", trial)), prompt);
  const place = entry.turn ? `turn ${entry.turn}` : entry.kind === "compaction" ? "this compaction" : entry.text;
  const chooseEngine = async (choice: string): Promise<void> =>
    setEngine(choice === CHOOSE_PLUGIN ? ((await choosePlugin()) ?? engine) : choice);

  return (
    <Modal title="Try an engine here" wide confirm={{ label: "Go on as a new session", run: goOn }}>
      <p className="muted">The engine starts with fresh state and a copy of the history. The file is not changed.</p>
      <Field label="History">
        <Select label="History" value={side} options={SIDES} nameOf={(each) => `${each} ${place}`} onChange={setSide} />
      </Field>
      <Field label="Engine to try">
        <Select
          label="Engine to try"
          value={engine}
          options={[...engines.options, CHOOSE_PLUGIN]}
          nameOf={engines.nameOf}
          onChange={(choice) => void chooseEngine(choice)}
        />
      </Field>
      <Field label="Token budget">
        <input
          type="number"
          min={100}
          placeholder="the model's window"
          defaultValue={tokenBudget}
          onChange={({ target }) => setTokenBudget(target.valueAsNumber || undefined)}
        />
      </Field>
      <Field label="Next prompt">
        <textarea
          rows={2}
          value={prompt}
          placeholder="Needed to see an assembly"
          onChange={({ target }) => setTyped(target.value)}
        />
      </Field>
      <div className="bar try-bar">
        <button type="button" disabled={prompt.trim() === ""} onClick={() => setTried(JSON.stringify(request))}>
          Show what it would assemble
        </button>
        <span className="muted">The prompt is not sent. In a new session, it waits in the composer.</span>
      </div>
      {/* Figures stand only under the choices that they were made for. */}
      {tried === JSON.stringify(request) && <Assembly request={request} />}
    </Modal>
  );
}

function Assembly({ request }: { request: Request<"previewEngine"> }): ReactElement {
  return (
    <WhenReady loaded={useOnce("previewEngine", request)}>
      {(copy) => (
        <section aria-label="What the engine would assemble">
          <ContextPane {...copy} />
          <InstructionsPane {...copy} />
        </section>
      )}
    </WhenReady>
  );
}
