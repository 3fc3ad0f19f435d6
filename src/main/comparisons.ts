import { modelLabel } from "../lifecycle/domain/settings/model-label.ts";
import type { Setup } from "../lifecycle/domain/settings/setup.ts";
import { setupToRepeat } from "../lifecycle/runtime/store/protection.ts";
import { InputError } from "../lifecycle/support/errors.ts";
import { compare, type Comparison } from "../lifecycle/workflows/compare/compare.ts";
import { bundledScenario, COMPARISON_SCENARIOS } from "../lifecycle/workflows/scenario/bundled.ts";
import { promptsOf } from "../lifecycle/workflows/scenario/from-session.ts";
import { readScenario, type Scenario } from "../lifecycle/workflows/scenario/scenario.ts";
import type { DeskState } from "../preload/calls/sessions.ts";
import type { Request, Response } from "../preload/contract.ts";
import type { Desk } from "./desk.ts";
import { choosePath, saveAs } from "./dialogs.ts";

/** Where requests go. The form has named that, so no scenario may change it. */
function destinationOf(setup: Setup): Partial<Setup> {
  const { modelSource, provider, model, baseUrl, apiKeyEnv, codexUrl, codexTokenEnv } = setup;
  return { modelSource, provider, model, baseUrl, apiKeyEnv, codexUrl, codexTokenEnv };
}

/** The window's comparison: the one that is running, and the last result. */
export class Comparisons {
  progress: DeskState["comparing"];
  result?: Comparison;
  readonly #desk: Desk;
  #cancellation?: AbortController;

  constructor(desk: Desk) {
    this.#desk = desk;
  }

  async scenarios(): Promise<Response<"scenarios">> {
    const bundled = COMPARISON_SCENARIOS.map(async (id) => {
      const { title, description } = await bundledScenario(id);
      return { id, title, description };
    });
    return [
      ...(await Promise.all(bundled)),
      {
        id: "session",
        title: "The current session's prompts",
        description: "Its messages and commands are sent again, and tools run again.",
      },
      { id: "file", title: "A scenario file…", description: "You choose the file when the comparison starts." },
    ];
  }

  async model(): Promise<string> {
    return modelLabel(await this.#shownSetup());
  }

  async run({ scenario: id, setups }: Request<"compare">): Promise<void> {
    if (this.#cancellation) throw new InputError("A comparison is already running");
    const { host, onChange } = this.#desk;
    const { signal } = (this.#cancellation = new AbortController());
    try {
      const shown = await this.#shownSetup();
      const scenario = await this.#scenario(id);
      if (!scenario) return;
      const base = { ...shown, workspace: undefined, ...scenario.setup, ...destinationOf(shown) };
      const contenders = setups.map((own) => ({ setup: { ...base, ...own } }));
      const onProgress = (progress: DeskState["comparing"]): void => {
        this.progress = progress;
        onChange();
      };
      onProgress({ label: "Starting", done: 0, total: scenario.steps.length * setups.length });
      this.result = await this.#desk.keepingSessionsOpen(() =>
        compare(host, scenario, contenders, { signal, onProgress }),
      );
    } finally {
      this.progress = this.#cancellation = undefined;
    }
  }

  cancel(): void {
    this.#cancellation?.abort();
  }

  async export(format: "html" | "json"): Promise<void> {
    if (!this.result) throw new InputError("There is no comparison to export yet");
    await saveAs(
      `comparison.${format}`,
      format === "html"
        ? (await import("../report/page.tsx")).comparisonPage(this.result)
        : JSON.stringify(this.result, undefined, 2),
    );
  }

  async #shownSetup(): Promise<Setup> {
    const { current } = await this.#desk.state();
    return current ? setupToRepeat(current) : this.#desk.preferences.values.setup;
  }

  async #scenario(id: string): Promise<Scenario | undefined> {
    if (COMPARISON_SCENARIOS.some((bundled) => bundled === id)) return bundledScenario(id);
    if (id === "session") {
      const { current } = await this.#desk.state();
      return promptsOf(await this.#desk.host.open(current?.id ?? ""));
    }
    const file = await choosePath({ title: "Choose a scenario", properties: ["openFile"] });
    return file === undefined ? undefined : readScenario(file);
  }
}
