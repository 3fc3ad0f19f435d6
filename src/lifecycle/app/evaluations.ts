import { isOffline } from "../domain/settings/choices.ts";
import { modelLabel } from "../domain/settings/model-label.ts";
import type { Setup } from "../domain/settings/setup.ts";
import type { PluginPolicy } from "../runtime/plugins/plugin-host.ts";
import type { SessionListing } from "../runtime/store/store.ts";
import { InputError } from "../support/errors.ts";
import type { KeptListing } from "../support/kept-results.ts";
import { AS_IN_OPENCLAW } from "../workflows/evaluate/defaults.ts";
import { evaluate, type EvaluationProgress, type EvaluationRequest } from "../workflows/evaluate/evaluate.ts";
import { KeptEvaluations, type MissRef } from "../workflows/evaluate/kept.ts";
import { recordMiss } from "../workflows/evaluate/miss-recording.ts";
import { readQuestions } from "../workflows/evaluate/questions.ts";
import type { Spending } from "../workflows/evaluate/report.ts";
import { deleteUnsortedAnswers } from "../workflows/evaluate/summaries/answer-cache.ts";
import type { Allowance } from "../workflows/evaluate/summaries/purse.ts";
import { writeDemoSession } from "./commands/evaluate.ts";

/** What the window's form asks for. With no inputs, it is of the invented session. */
export interface EvaluationForm extends Pick<EvaluationRequest, "inputs" | "engines" | "sweeps" | "pins"> {
  tokenBudget?: number;
  questionsFile?: string;
  /** Whether the model of the session on show writes the summaries, in place of the offline one. */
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

interface Surroundings extends PluginPolicy {
  home: string;
  onChange(): void;
  /** That of the session on show, or else of a new one. */
  setup(): Promise<Setup>;
}

/** The window's evaluations: one job at a time, and the results that are kept. */
export class Evaluations {
  readonly kept: KeptEvaluations;
  readonly #around: Surroundings;
  #job?: { stopping: AbortController; ended: Promise<unknown> };
  #playing: EvaluationForm["inputs"] = [];
  #progress?: EvaluationProgress;
  #asking?: { estimate: EvaluationStatus["estimate"]; answer(allowance?: Allowance): void };

  constructor(surroundings: Surroundings) {
    this.#around = surroundings;
    this.kept = new KeptEvaluations(surroundings.home);
  }

  async status(): Promise<EvaluationStatus> {
    const setup = await this.#around.setup();
    return {
      kept: this.kept.list(),
      model: isOffline(setup.modelSource) ? undefined : modelLabel(setup),
      progress: this.#progress,
      estimate: this.#asking?.estimate,
      isReplaying: this.#job !== undefined && !this.#progress,
    };
  }

  /** Resolves with the id of the result, if there is one. */
  run({ tokenBudget, questionsFile, usesModel, inputs, ...asked }: EvaluationForm): Promise<string | undefined> {
    const { home, confirmPlugin, onChange } = this.#around;
    const onProgress = (progress: EvaluationProgress): void => {
      this.#progress = progress;
      onChange();
    };
    return this.#alone(async (signal) => {
      this.#playing = inputs;
      onProgress({ done: 0, total: 0 });
      const shown = await this.#around.setup();
      const modelSource = usesModel || isOffline(shown.modelSource) ? shown.modelSource : "offline";
      const request = {
        ...asked,
        // A session's own limits for Codex would undo the budget that the form names.
        setup: { ...shown, ...AS_IN_OPENCLAW, modelSource, tokenBudget, codexConfig: withoutLimits(shown.codexConfig) },
        inputs: inputs.length > 0 ? inputs : [{ path: await writeDemoSession(home) }],
        questions: questionsFile === undefined ? [] : await readQuestions(questionsFile),
      };
      const allow = (estimate: Spending, model: string): Promise<Allowance | undefined> =>
        new Promise((answer) => {
          this.#asking = { estimate: { ...estimate, model }, answer };
          onChange();
        });
      const evaluation = await evaluate(request, { home, signal, confirmPlugin, onProgress, allow });
      if (!evaluation || (evaluation.cancelled && !evaluation.ceiling)) return undefined;
      if (this.kept.list().some(({ id }) => id === evaluation.id)) return evaluation.id;
      throw new InputError(`${evaluation.verdict} ${evaluation.notes.at(-1)}`);
    });
  }

  answer(allowance?: Allowance): void {
    this.#asking?.answer(allowance);
    this.#asking = undefined;
    this.#around.onChange();
  }

  /** A recording of the step that lost a fact. */
  recordMiss(miss: MissRef): ReturnType<typeof recordMiss> {
    const { home, confirmPlugin } = this.#around;
    return this.#alone((signal) => recordMiss(miss, { home, signal, confirmPlugin }));
  }

  /** A result and a summary hold some of the text of their session, so they go when that is deleted. */
  async forget({ id, createdAt }: Pick<SessionListing, "id" | "createdAt">): Promise<void> {
    if (this.#playing.some(({ path }) => path.includes(id))) await this.cancel();
    await this.kept.deleteThoseOf(id);
    await deleteUnsortedAnswers(this.#around.home, createdAt);
  }

  /** Resolves once its workers and plugins have ended. */
  async cancel(): Promise<void> {
    const job = this.#job;
    job?.stopping.abort();
    this.#asking?.answer();
    await job?.ended;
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
