import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { modelLabel } from "../domain/settings/model-label.ts";
import type { Setup } from "../domain/settings/setup.ts";
import type { SessionManager } from "../runtime/session/manager.ts";
import type { SessionStatus } from "../runtime/session/session.ts";
import { setupToRepeat } from "../runtime/store/protection.ts";
import { InputError } from "../support/errors.ts";
import { readVersioned, writeVersioned } from "../support/json-files.ts";
import { compare, type Comparison } from "../workflows/compare/compare.ts";
import { chosenScenario, contendersOf } from "./comparison-plan.ts";
import type { Dialogs } from "./dialogs.ts";
import type { ComparisonProgress } from "./state.ts";

const FORMAT_VERSION = 1;
const storedShape = z.object({
  comparison: z.looseObject({ scenario: z.string(), runs: z.array(z.looseObject({ sessionId: z.string() })) }),
});

interface Surroundings {
  manager: SessionManager;
  dialogs: Dialogs;
  onChange(): void;
  onSessionsAdded(): void;
  /** The session on show, and what a new one would start with. */
  shown(): Promise<{ current?: SessionStatus; defaults: Setup }>;
  keepingSessionsOpen<T>(job: () => Promise<T>): Promise<T>;
}

/** The window's comparison: the one that is running, and the last result, which outlasts a restart. */
export class Comparisons {
  progress?: ComparisonProgress;
  readonly #around: Surroundings;
  readonly #file: string;
  #result?: Comparison;
  #cancellation?: AbortController;

  constructor(surroundings: Surroundings) {
    this.#around = surroundings;
    this.#file = join(surroundings.manager.home, "comparison.json");
  }

  get result(): Comparison | undefined {
    if (!this.#result && existsSync(this.#file))
      this.#result = readVersioned(this.#file, FORMAT_VERSION, storedShape, "JSON").comparison as unknown as Comparison;
    return this.#result;
  }

  /** When one of its sessions is deleted, the figures stay and the requests' texts go. */
  async forgetTextOf(deletedId: string): Promise<void> {
    const result = await Promise.try(() => this.result).catch(() => undefined);
    if (result?.runs.some(({ sessionId }) => sessionId === deletedId))
      await this.#keep({ ...result, runs: result.runs.map((run) => ({ ...run, diffs: [] })) });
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
      await this.#keep(await keepingSessionsOpen(() => compare(manager, scenario, contenders, { signal, onProgress })));
    } finally {
      this.progress = this.#cancellation = undefined;
    }
  }

  cancel(): void {
    this.#cancellation?.abort();
  }

  #keep(comparison: Comparison): Promise<void> {
    this.#result = comparison;
    return writeVersioned(this.#file, FORMAT_VERSION, { comparison });
  }

  async #shown(): Promise<{ id?: string; setup: Setup }> {
    const { current, defaults } = await this.#around.shown();
    return { id: current?.id, setup: current ? setupToRepeat(current) : defaults };
  }
}
