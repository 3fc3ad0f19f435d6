import { X } from "lucide-react";
import type { ReactElement } from "react";
import type { EvaluationStatus } from "../../lifecycle/app/evaluations.ts";
import type { ApplicationState } from "../../lifecycle/app/state.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import { call, choosePath, choosePlugin } from "../api.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { useEngines } from "../common/engines.ts";
import { Select } from "../common/fields.tsx";
import { nameOf } from "../files/paths.ts";
import { useOnce } from "../queries.ts";
import { act, reporting, useStore } from "../store.ts";
import { choose, fill, scenarioIn, setSource, useForm, type Form } from "./form.ts";

const piecesOf = (text: string, separator: RegExp): string[] =>
  text
    .split(separator)
    .map((piece) => piece.trim())
    .filter(Boolean);

function inputsOf({ source, paths }: Form, app: ApplicationState | undefined): { path: string; session?: string }[] {
  if (source !== "shown") return source === "chosen" ? paths.map((path) => ({ path })) : [];
  if (!app?.current) throw new Error("No session is on show");
  return [app.file ? { path: app.file.path, session: app.file.session } : { path: app.current.id }];
}

function run(): Promise<boolean> {
  return reporting(async () => {
    const form = useForm.getState();
    const { engines, budget, sweeps, pins, questionsFile, usesModel } = form;
    const tokenBudget = budget === "" ? undefined : Number(budget);
    if (tokenBudget !== undefined && !(Number.isInteger(tokenBudget) && tokenBudget >= 100))
      throw new Error("The budget must be a whole number of at least 100 tokens");
    const typed = { tokenBudget, sweeps: piecesOf(sweeps, /;|\s+(?=[\w.-]+\s*=)/), pins: piecesOf(pins, /\n/) };
    const inputs = inputsOf(form, useStore.getState().app);
    const named = scenarioIn(form.source);
    const scenario = named === "file" ? await choosePath({ title: "Choose a scenario", of: "file" }) : named;
    if (named && !scenario) return;
    const resultId = await call("evaluate", {
      ...typed,
      inputs,
      scenario,
      engines,
      questionsFile,
      usesModel,
    });
    if (resultId) fill({ resultId });
  });
}

function addPlugin(): Promise<boolean> {
  return reporting(async () => {
    const path = await choosePlugin();
    const { engines, added } = useForm.getState();
    if (path) fill({ engines: [...new Set([...engines, path])], added: [...added, path] });
  });
}

export function EvaluateForm({ model, progress, isReplaying }: EvaluationStatus): ReactElement {
  const { source, paths, engines, added, budget, sweeps, pins, questionsFile, usesModel } = useForm();
  const current = useStore((state) => state.app?.current);
  const known = useEngines(...added, ...engines);
  const scenarios = useOnce("scenarios", undefined).data ?? [];
  const scenario = scenarios.find(({ id }) => id === scenarioIn(source));
  const modelsPart = scenario ? "Runs on" : "Summaries by";
  const sources: Partial<Record<Form["source"], string>> = {
    invented: "An invented coding session",
    ...((current ?? source === "shown") && { shown: `On show: ${current?.title || "this session"}` }),
    ...(paths.length > 0 && { chosen: paths.length > 1 ? plural(paths.length, "file") : paths.map(nameOf).join() }),
    ...Object.fromEntries(scenarios.map(({ id, title }) => [`scenario:${id}`, `Really run: ${title}`])),
  };
  const toggle = (engine: string): void =>
    fill({ engines: engines.includes(engine) ? engines.filter((each) => each !== engine) : [...engines, engine] });

  return (
    <div className="evaluate-form">
      <div className="bar">
        <h1>Evaluate</h1>
        <Select
          label="Sessions to play"
          value={source}
          options={Object.keys(sources) as Form["source"][]}
          nameOf={(name) => sources[name] ?? name}
          onChange={setSource}
        />
        <Button label="Choose files…" run={() => void choose("files")} />
        <Button label="Choose a folder…" run={() => void choose("folder")} />
        <span className="grow" />
        {(progress ?? isReplaying) && <Button label="Cancel" run={() => act("cancelEvaluation", undefined)} />}
        <Button
          label="Run evaluation"
          className="primary"
          disabled={progress !== undefined || isReplaying}
          run={() => void run()}
        />
      </div>
      {scenario && <p className="muted">{scenario.description} Each set-up runs it in a session of its own.</p>}
      {engines.length === 0 && !scenario && (
        <p className="muted">
          With no engine chosen, a gateway's folder is tried under all that its config can set, and other sessions under
          the built-in engines.
        </p>
      )}
      <div className="bar">
        <span className="muted">Engines</span>
        {known.options.map((engine) => (
          <Button
            key={engine}
            label={known.nameOf(engine)}
            group="Engines to evaluate"
            title={engine}
            aria-pressed={engines.includes(engine)}
            run={() => toggle(engine)}
          >
            <span aria-hidden>{engines.includes(engine) ? "✓" : "+"}</span>
            {known.nameOf(engine)}
          </Button>
        ))}
        <Button label="Add a plugin…" className="link" run={() => void addPlugin()} />
        <span className="grow" />
        <span className="bar">
          <span className="muted">{modelsPart}</span>
          <Select
            label={modelsPart}
            value={usesModel && model ? "model" : "offline"}
            options={model ? ["offline", "model"] : ["offline"]}
            nameOf={(choice) => (choice === "model" && model) || "Offline model"}
            onChange={(choice) => fill({ usesModel: choice === "model" })}
          />
        </span>
      </div>
      <div className="bar">
        <label className="muted">
          Budget
          <input
            type="number"
            min={100}
            placeholder="The window"
            value={budget}
            onChange={({ target }) => fill({ budget: target.value })}
          />
        </label>
        <label className="muted grow">
          Sweep
          <input
            className="grow"
            placeholder="tokenBudget=32k,64k; freshTailCount=8,64"
            value={sweeps}
            onChange={({ target }) => fill({ sweeps: target.value })}
          />
        </label>
        <label className="muted">
          Pins
          <textarea
            rows={1}
            placeholder="One on each line"
            value={pins}
            onChange={({ target }) => fill({ pins: target.value })}
          />
        </label>
        <Button
          label="Choose questions…"
          disabled={scenario !== undefined}
          title={questionsFile}
          run={() => void choose("questions")}
        >
          {questionsFile ? nameOf(questionsFile) : "Questions…"}
        </Button>
        {questionsFile && (
          <IconButton icon={X} label="Ask no questions" run={() => fill({ questionsFile: undefined })} />
        )}
      </div>
    </div>
  );
}
