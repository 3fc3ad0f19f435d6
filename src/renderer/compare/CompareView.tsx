import { X } from "lucide-react";
import type { ReactElement } from "react";
import { create } from "zustand";
import { PROJECTION_MODES } from "../../lifecycle/domain/projection/modes.ts";
import { COMPACTION_POLICIES, RUNTIMES } from "../../lifecycle/domain/settings/choices.ts";
import type { Setup } from "../../lifecycle/domain/settings/setup.ts";
import { DEFAULT_CONTENDERS, FAIR_SETUP, MAX_SETUPS } from "../../lifecycle/workflows/compare/defaults.ts";
import { ComparisonReport } from "../../report/ComparisonReport.tsx";
import { Button, IconButton } from "../common/buttons.tsx";
import { useEngines } from "../common/engines.ts";
import { Select } from "../common/fields.tsx";
import { KeptResults } from "../common/KeptResults.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { useLive, useOnce } from "../queries.ts";
import "./compare.css";
import { APPLICATION } from "../query-client.ts";
import { openSession } from "../sessions/Sessions.tsx";
import { act, useStore } from "../store.ts";

type Contender = Pick<Setup, "engine" | "projection" | "compaction" | "runtime">;

const contender = (engine: string): Contender => ({
  engine,
  compaction: "engine-first",
  runtime: "auto",
  ...FAIR_SETUP,
});

/** Kept outside the view, so that the form survives a look into one of the runs. */
const useForm = create<{ scenario?: string; setups: Contender[]; resultId?: string }>(() => ({
  setups: DEFAULT_CONTENDERS.map(({ engine }) => contender(engine)),
}));

export function CompareView(): ReactElement {
  const { scenario: chosen, setups } = useForm();
  const progress = useStore((state) => state.app?.comparing);
  const scenarios = useOnce("scenarios", undefined).data ?? [];
  const scenario = scenarios.find(({ id }) => id === chosen) ?? scenarios[0];
  const model = useLive(APPLICATION, "comparedModel", undefined).data;

  return (
    <section className="compare" aria-label="Compare">
      <div className="bar">
        <Select
          label="Scenario"
          value={scenario?.id ?? ""}
          options={scenarios.map(({ id }) => id)}
          nameOf={(id) => scenarios.find((each) => each.id === id)?.title ?? id}
          onChange={(id) => useForm.setState({ scenario: id })}
        />
        <span className="grow" />
        <span className="muted">Runs on</span>
        <output aria-label="Model of the comparison">{model}</output>
        {progress ? (
          <Button label="Cancel" run={() => act("cancelComparison", undefined)} />
        ) : (
          <Button
            label="Run comparison"
            className="primary"
            disabled={!scenario || !model}
            run={() => {
              useForm.setState({ resultId: undefined });
              if (scenario) act("compare", { scenario: scenario.id, setups });
            }}
          />
        )}
      </div>
      <p className="muted">{scenario?.description}</p>
      <Contenders setups={setups} />
      {progress ? (
        <div className="empty">
          <progress aria-label="Progress" value={progress.done} max={progress.total} />
          <p>
            {progress.label}: step {progress.done} of {progress.total}
          </p>
        </div>
      ) : (
        <Result />
      )}
    </section>
  );
}

function Contenders({ setups }: { setups: Contender[] }): ReactElement {
  const engines = useEngines(...setups.map(({ engine }) => engine));
  const setSetups = (next: Contender[]): void => useForm.setState({ setups: next });
  return (
    <div className="contenders">
      {setups.map((setup, index) => {
        const set = (change: Partial<Contender>): void => setSetups(setups.with(index, { ...setup, ...change }));
        const name = `set-up ${index + 1}`;
        return (
          <div key={index} className="bar">
            <i className={`swatch series-${index}`} />
            <span className="muted">Engine</span>
            <Select
              label={`Engine of ${name}`}
              value={setup.engine}
              {...engines}
              onChange={(engine) => set({ engine })}
            />
            <span className="muted">Projection</span>
            <Select
              label={`Projection of ${name}`}
              value={setup.projection}
              options={["auto", ...PROJECTION_MODES]}
              onChange={(projection) => set({ projection })}
            />
            <span className="muted">Policy</span>
            <Select
              label={`Policy of ${name}`}
              value={setup.compaction}
              options={COMPACTION_POLICIES}
              onChange={(compaction) => set({ compaction })}
            />
            <span className="muted">Runtime</span>
            <Select
              label={`Runtime of ${name}`}
              value={setup.runtime}
              options={RUNTIMES}
              onChange={(runtime) => set({ runtime })}
            />
            {setups.length > 2 && (
              <IconButton icon={X} label={`Remove ${name}`} run={() => setSetups(setups.toSpliced(index, 1))} />
            )}
          </div>
        );
      })}
      {setups.length < MAX_SETUPS && (
        <Button label="Add a set-up" className="link" run={() => setSetups([...setups, contender("sliding-window")])} />
      )}
    </div>
  );
}

function Result(): ReactElement {
  const loaded = useLive(APPLICATION, "comparisons", undefined);
  const chosen = useForm((form) => form.resultId);
  return (
    <WhenReady loaded={loaded}>
      {(kept) => {
        const id = (kept.find((each) => each.id === chosen) ?? kept[0])?.id;
        return id === undefined ? (
          <Empty title="Which keeps more of what matters, and at what cost?">
            Each set-up runs the scenario in a session of its own. As set above, that is Codex's native compaction
            against an engine's.
          </Empty>
        ) : (
          <>
            <KeptResults of="Comparison" {...{ kept, id }} onChoose={(resultId) => useForm.setState({ resultId })} />
            <Report key={id} id={id} />
          </>
        );
      }}
    </WhenReady>
  );
}

function Report({ id }: { id: string }): ReactElement {
  const loaded = useOnce("comparison", { id });
  return (
    <WhenReady loaded={loaded}>
      {(comparison) => (
        <ComparisonReport
          comparison={comparison}
          renderLabel={({ label, sessionId }) => (
            <Button label={label} className="link" title="Open this run's session" run={() => openSession(sessionId)} />
          )}
        />
      )}
    </WhenReady>
  );
}
