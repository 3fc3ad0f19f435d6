import { modelLabel } from "../domain/settings/model-label.ts";
import type { Setup } from "../domain/settings/setup.ts";
import type { SessionManager } from "../runtime/session/manager.ts";
import type { SessionStatus } from "../runtime/session/session.ts";
import { setupToRepeat } from "../runtime/store/protection.ts";
import { InputError } from "../support/errors.ts";
import { compare } from "../workflows/compare/compare.ts";
import { KeptComparisons } from "../workflows/compare/kept.ts";
import { chosenScenario, contendersOf } from "./comparison-plan.ts";
import type { Dialogs } from "./dialogs.ts";
import type { ComparisonProgress } from "./state.ts";

interface Surroundings {
  manager: SessionManager;
  dialogs: Dialogs;
  onChange(): void;
  onSessionsAdded(): void;
  /** The session on show, and what a new one would start with. */
  shown(): Promise<{ current?: SessionStatus; defaults: Setup }>;
  keepingSessionsOpen<T>(job: () => Promise<T>): Promise<T>;
}

/** The window's comparisons: one at a time, and the results that are kept. */
export class Comparisons {
  readonly kept: KeptComparisons;
  progress?: ComparisonProgress;
  readonly #around: Surroundings;
  #cancellation?: AbortController;

  constructor(surroundings: Surroundings) {
    this.#around = surroundings;
    this.kept = new KeptComparisons(surroundings.manager.home);
  }

  async model(): Promise<string> {
    return modelLabel((await this.#shown()).setup);
  }

  async run(scenarioId: string, setups: Partial<Setup>[]): Promise<void> {
    if (this.#cancellation) throw new InputError("A comparison is already running");
    const { manager, dialogs, onChange, onSessionsAdded, keepingSessionsOpen } = this.#around;
    const { signal } = (this.#cancellation = new AbortController());
    try {
      const shown = await this.#shown();
      const scenario = await chosenScenario(scenarioId, {
        session: () => manager.open(shown.id ?? ""),
        file: () => dialogs.chooseScenario(),
      });
      if (!scenario) return;
      const contenders = contendersOf(setups, scenario, shown.setup);
      const onProgress = (progress: ComparisonProgress): void => {
        if (progress.label !== this.progress?.label) onSessionsAdded();
        this.progress = progress;
        onChange();
      };
      onProgress({ label: "Starting", done: 0, total: scenario.steps.length * setups.length });
      const result = await keepingSessionsOpen(() => compare(manager, scenario, contenders, { signal, onProgress }));
      const hasFigures = result.runs.some(({ turns }) => turns.some(({ status }) => status === "completed"));
      if (hasFigures || !result.cancelled) await this.kept.keep(result);
    } finally {
      this.progress = this.#cancellation = undefined;
    }
  }

  cancel(): void {
    this.#cancellation?.abort();
  }

  async #shown(): Promise<{ id?: string; setup: Setup }> {
    const { current, defaults } = await this.#around.shown();
    return { id: current?.id, setup: current ? setupToRepeat(current) : defaults };
  }
}
