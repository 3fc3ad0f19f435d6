import { useState, type ReactElement } from "react";
import type { EvaluationStatus } from "../../lifecycle/app/evaluations.ts";
import { formatCost } from "../../lifecycle/domain/pricing.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { EvaluationReport } from "../../report/evaluation/EvaluationReport.tsx";
import { Button } from "../common/buttons.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import "../../report/evaluation/evaluation.css";
import { useLive, useOnce } from "../queries.ts";
import { APPLICATION } from "../query-client.ts";
import { openSession } from "../sessions/Sessions.tsx";
import { act } from "../store.ts";
import { ApplyButton } from "./ApplyButton.tsx";
import { EvaluateForm } from "./EvaluateForm.tsx";
import "./evaluate.css";
import { fill, useForm } from "./form.ts";
import { KeptResults } from "./KeptResults.tsx";
import { Misses } from "./Misses.tsx";

/** Real sessions played, or a scenario run, under several set-ups. */
export function EvaluateView(): ReactElement {
  const loaded = useLive(APPLICATION, "evaluations", undefined);
  return (
    <section className="evaluate" aria-label="Evaluate">
      <WhenReady loaded={loaded}>
        {(status) => (
          <>
            <EvaluateForm {...status} />
            {status.estimate ? <Consent {...status.estimate} /> : <Progress {...status} />}
            <Result {...status} />
          </>
        )}
      </WhenReady>
    </section>
  );
}

function Progress({ progress, isReplaying }: EvaluationStatus): ReactElement | false {
  const { done = 0, total = 0 } = progress ?? {};
  const doing = isReplaying ? "Playing the set-up again, up to that step…" : "Reading the sessions…";
  return (
    (progress !== undefined || isReplaying) && (
      <div className="notice info bar working">
        <output>{total > 0 ? `${formatCount(done)} of ${plural(total, "turn")} played` : doing}</output>
        <progress className="grow" aria-label="Progress" value={total > 0 ? done / total : undefined} />
      </div>
    )
  );
}

function Consent(estimate: NonNullable<EvaluationStatus["estimate"]>): ReactElement {
  const { model, calls, cost, unit } = estimate;
  // Real summaries are longer than the offline ones that the estimate was made with.
  const [limit, setLimit] = useState(String(unit === "usd" ? Math.ceil(cost * 200) / 100 : Math.ceil(cost * 2)));
  return (
    <div className="notice bar working" role="alert">
      <span className="grow">
        This needs {model} for about {plural(calls, "call")}, for {formatCost(cost, estimate)}. Nothing is spent yet.
      </span>
      <label>
        Stop at, in {unit === "usd" ? "dollars" : "tokens"}
        <input type="number" min={0} step="any" value={limit} onChange={({ target }) => setLimit(target.value)} />
      </label>
      <Button
        label="Spend it"
        className="primary"
        disabled={!(Number(limit) > 0)}
        run={() => act("allowSpending", { limit: Number(limit) })}
      />
    </div>
  );
}

function Result({ kept, progress, isReplaying }: EvaluationStatus): ReactElement {
  const chosen = useForm((form) => form.resultId);
  const id = (kept.find((each) => each.id === chosen) ?? kept[0])?.id;
  if (id === undefined) {
    return (
      <Empty title="Which engine, with which settings, for my work?">
        An evaluation plays your own sessions through each engine, and shows what each forgets and what it costs. No
        tool runs, and with the offline model nothing is spent.
      </Empty>
    );
  }
  const isBusy = progress !== undefined || isReplaying;
  return (
    <>
      <KeptResults {...{ kept, id, isBusy }} onChoose={(resultId) => fill({ resultId })} />
      <Report key={id} id={id} isBusy={isBusy} />
    </>
  );
}

function Report({ id, isBusy }: { id: string; isBusy: boolean }): ReactElement {
  const loaded = useOnce("evaluation", { id });
  return (
    <WhenReady loaded={loaded}>
      {(evaluation) => (
        <EvaluationReport
          evaluation={evaluation}
          renderMisses={(placed) => <Misses {...{ ...placed, evaluation, isBusy }} />}
          renderLabel={({ label, sessionId }) => (
            <Button label={label} className="link" title="Open this run's session" run={() => openSession(sessionId)} />
          )}
          applyButton={<ApplyButton id={id} />}
        />
      )}
    </WhenReady>
  );
}
