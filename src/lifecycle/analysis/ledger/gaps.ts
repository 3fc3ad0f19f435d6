import type { Call } from "../../domain/calls.ts";
import { plural } from "../../support/basics.ts";

const NAMED_MODELS = 3;

/** Notes what some calls leave out of a bill, so that a part is never taken for the total. */
export class Gaps {
  #uncounted = 0;
  #sums = 0;
  #unpriced = 0;
  readonly #unpricedModels = new Set<string>();

  note({ usage, model, cost }: Pick<Call, "usage" | "model"> & { cost?: object }, isSum: boolean): void {
    if (isSum) this.#sums += 1;
    if (usage === "incomplete") this.#uncounted += 1;
    else if (!cost) {
      this.#unpriced += 1;
      this.#unpricedModels.add(model || "a model that is not named");
    }
  }

  get sentences(): string[] {
    const models = [...this.#unpricedModels];
    const named = [...models.slice(0, NAMED_MODELS), ...(models.length > NAMED_MODELS ? ["others"] : [])].join(", ");
    const all: [number, string][] = [
      [
        this.#unpriced,
        `The cost leaves out ${plural(this.#unpriced, "request")} to ${named}, for want of a price. Give the model a \`cost\` in the config.`,
      ],
      [
        this.#uncounted,
        `The tokens leave out ${plural(this.#uncounted, "request")} whose counts are missing or incomplete.`,
      ],
      [
        this.#sums,
        `Codex's rollouts are missing for ${plural(this.#sums, "turn")}, so each counts as one request, and Codex's compactions there may be left out.`,
      ],
    ];
    return all.flatMap(([count, sentence]) => (count > 0 ? sentence : []));
  }
}

export const UNRECORDED =
  "Memory flushes, utility calls, and the summaries that OpenClaw or an engine asked for are in no file";
export const USE_RECORDER = "The recorder adds them while it runs: see `turnscope watch --install`.";
