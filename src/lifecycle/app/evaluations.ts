import { isOffline } from "../domain/settings/choices.ts";
import { modelLabel } from "../domain/settings/model-label.ts";
import { DEFAULT_SETUP, type Setup } from "../domain/settings/setup.ts";
import type { PluginPolicy } from "../runtime/plugins/plugin-host.ts";
import { SessionManager } from "../runtime/session/manager.ts";
import type { SessionListing } from "../runtime/store/store.ts";
import type { Diff } from "../support/diff.ts";
import { InputError } from "../support/errors.ts";
import { compare } from "../workflows/compare/compare.ts";
import { evaluationOf } from "../workflows/compare/scoring.ts";
import { upgradeComparison } from "../workflows/compare/upgrade.ts";
import { AS_IN_OPENCLAW } from "../workflows/evaluate/defaults.ts";
import { evaluate, type EvaluationProgress, type EvaluationRequest } from "../workflows/evaluate/evaluate.ts";
import { editOfConfig } from "../workflows/evaluate/gateway/edits.ts";
import { gatewayFolderOf } from "../workflows/evaluate/gateway/gateway.ts";
import { KeptEvaluations, type KeptListing, type MissRef } from "../workflows/evaluate/kept.ts";
import { recordMiss } from "../workflows/evaluate/miss-recording.ts";
import { readQuestions } from "../workflows/evaluate/questions.ts";
import { isWorthKeeping, type Spending } from "../workflows/evaluate/report.ts";
import { deleteUnsortedAnswers } from "../workflows/evaluate/summaries/answer-cache.ts";
import type { Allowance } from "../workflows/evaluate/summaries/spending.ts";
import { ConfigFileEdit } from "../workflows/watch/config-file-edit.ts";
import { writeDemoSession } from "./commands/evaluate.ts";
import { chosenScenario, contendersOf } from "./scenario-choices.ts";

/** What the window's form asks for. With neither inputs nor a scenario, it is of the invented session. */
export interface EvaluationForm extends Pick<EvaluationRequest, "inputs" | "engines" | "sweeps" | "pins"> {
  /** One of `scenarioChoices` or a file's path, whose turns really run. */
  scenario?: string;
  tokenBudget?: number;
  questionsFile?: string;
  /** Whether the model of the session on show is asked, in place of the offline one. */
  usesModel: boolean;
}

export interface EvaluationStatus {
  kept: KeptListing[];
  /** The real model that can be chosen, if one is set up. */
  model?: string;
  /** While an evaluation runs. */
  progress?: EvaluationProgress;
  /** What waits for the user's consent. */
  estimate?: Spending & { model: string };
  /** A miss is being played again. */
  isReplaying: boolean;
}

/** The session that a page shows, and its set-up or else that of a new one. */
export interface Shown {
  id?: string;
  setup: Setup;
}

interface Surroundings extends PluginPolicy {
  manager: SessionManager;
  onChange(): void;
  onSessionsAdded(): void;
  keepingSessionsOpen<T>(job: () => Promise<T>): Promise<T>;
}

/** The window's evaluations and comparisons: one job at a time, and the results that are kept. */
export class Evaluations {
  readonly kept: KeptEvaluations;
  readonly #around: Surroundings;
  readonly #upgraded: Promise<void>;
  #config?: ConfigFileEdit;
  #job?: { stopping: AbortController; ended: Promise<unknown> };
  #playing: EvaluationForm["inputs"] = [];
  #progress?: EvaluationProgress;
  #asking?: { estimate: EvaluationStatus["estimate"]; answer(allowance?: Allowance): void };

  constructor(surroundings: Surroundings) {
    this.#around = surroundings;
    this.kept = new KeptEvaluations(surroundings.manager.home);
    this.#upgraded = upgradeComparison(surroundings.manager.home).catch(() => undefined);
  }

  async status({ setup }: Shown): Promise<EvaluationStatus> {
    await this.#upgraded;
    return {
      kept: this.kept.list(),
      model: isOffline(setup.modelSource) ? undefined : modelLabel(setup),
      progress: this.#progress,
      estimate: this.#asking?.estimate,
      isReplaying: this.#job !== undefined && !this.#progress,
    };
  }

  /** Resolves with the id of the result, if there is one. */
  run(form: EvaluationForm, { id, setup: shown }: Shown): Promise<string | undefined> {
    return this.#alone(async (signal) => {
      this.#playing = form.inputs;
      this.#noteProgress({ done: 0, total: 0 });
      const modelSource = form.usesModel || isOffline(shown.modelSource) ? shown.modelSource : "offline";
      const setup = { ...shown, modelSource };
      return form.scenario ? this.#compare(form, { id, setup }, signal) : this.#evaluate(form, setup, signal);
    });
  }

  /** What applying a result's recommendation would do to the config as it is now. */
  async planChange(id: string): Promise<Diff> {
    const { change } = this.kept.read(id);
    if (!change) throw new InputError("This result recommends no change");
    this.#config = await editOfConfig(change);
    return this.#config.diff;
  }

  /** Makes the change that was last shown. */
  async applyChange(): Promise<void> {
    await this.#config?.apply();
  }

  answer(allowance?: Allowance): void {
    this.#asking?.answer(allowance);
    this.#asking = undefined;
    this.#around.onChange();
  }

  /** A recording of the step that lost a fact. */
  recordMiss(miss: MissRef): ReturnType<typeof recordMiss> {
    const { manager, confirmPlugin } = this.#around;
    return this.#alone((signal) => recordMiss(miss, { home: manager.home, signal, confirmPlugin }));
  }

  /** A result and a summary hold some of the text of their session, so they go when that is deleted. */
  async forget({ id, createdAt }: Pick<SessionListing, "id" | "createdAt">): Promise<void> {
    if (this.#playing.some(({ path }) => path.includes(id))) await this.cancel();
    await this.#upgraded;
    await this.kept.forget(id);
    await deleteUnsortedAnswers(this.#around.manager.home, createdAt);
  }

  /** Resolves once its workers and plugins have ended. */
  async cancel(): Promise<void> {
    const job = this.#job;
    job?.stopping.abort();
    this.#asking?.answer();
    await Promise.all([job?.ended, this.#upgraded]);
  }

  #noteProgress = (progress: EvaluationProgress): void => {
    this.#progress = progress;
    this.#around.onChange();
  };

  async #evaluate(form: EvaluationForm, shown: Setup, signal: AbortSignal): Promise<string | undefined> {
    const { tokenBudget, questionsFile, inputs, engines, sweeps, pins } = form;
    const { manager, confirmPlugin, onChange } = this.#around;
    const { home } = manager;
    // A gateway's sessions have their own, whatever the session on show has.
    const { runtime, compaction } = gatewayFolderOf(inputs) ? DEFAULT_SETUP : shown;
    const request = {
      engines,
      sweeps,
      pins,
      // A session's own limits for Codex would undo the budget that the form names.
      setup: {
        ...shown,
        ...AS_IN_OPENCLAW,
        runtime,
        compaction,
        tokenBudget,
        codexConfig: withoutLimits(shown.codexConfig),
      },
      inputs: inputs.length > 0 ? inputs : [{ path: await writeDemoSession(home) }],
      questions: questionsFile === undefined ? [] : await readQuestions(questionsFile),
    };
    const allow = (estimate: Spending, model: string): Promise<Allowance | undefined> =>
      new Promise((answer) => {
        this.#asking = { estimate: { ...estimate, model }, answer };
        onChange();
      });
    const evaluation = await evaluate(request, { home, signal, confirmPlugin, onProgress: this.#noteProgress, allow });
    if (!evaluation || !isWorthKeeping(evaluation)) return undefined;
    if (this.kept.list().some(({ id }) => id === evaluation.id)) return evaluation.id;
    throw new InputError(`${evaluation.verdict} ${evaluation.notes.at(-1)}`);
  }

  async #compare(form: EvaluationForm, shown: Shown, signal: AbortSignal): Promise<string | undefined> {
    const { manager, onSessionsAdded, keepingSessionsOpen } = this.#around;
    const scenario = await chosenScenario(form.scenario ?? "", () => manager.open(shown.id ?? ""));
    const contenders = await contendersOf(scenario, shown.setup, form);
    let running: string | undefined;
    const onProgress = ({ label, ...progress }: EvaluationProgress & { label: string }): void => {
      if (label !== running) onSessionsAdded();
      running = label;
      this.#noteProgress(progress);
    };
    const pinned = { ...scenario, pins: [...scenario.pins, ...form.pins] };
    const evaluation = evaluationOf(
      await keepingSessionsOpen(() => compare(manager, pinned, contenders, { signal, onProgress })),
    );
    if (!isWorthKeeping(evaluation)) return undefined;
    await this.kept.keep(evaluation);
    return evaluation.id;
  }

  async #alone<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#job) throw new InputError("An evaluation is already running");
    const stopping = new AbortController();
    const working = work(stopping.signal);
    this.#job = { stopping, ended: working.catch(() => undefined) };
    this.#around.onChange();
    try {
      return await working;
    } finally {
      this.#job = this.#progress = this.#asking = undefined;
      this.#playing = [];
      this.#around.onChange();
    }
  }
}

const withoutLimits = (config: Setup["codexConfig"]): Setup["codexConfig"] =>
  Object.fromEntries(Object.entries(config).filter(([key]) => !/^model_(?:auto_compact|context_window)/.test(key)));
