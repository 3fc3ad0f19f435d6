import type { AssembleResult } from "../../domain/engine/contract.ts";
import { estimateTokens } from "../../domain/engine/estimate.ts";
import { assemblyShape } from "../../domain/engine/shapes.ts";
import type { Breakpoint, PausableStep } from "../../domain/settings/choices.ts";
import type { SpanInput, SpanOutput, SpanRef } from "../../domain/spans.ts";
import type { AssemblyEdit } from "../../domain/turn/assembly-edit.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { InputError } from "../../support/errors.ts";
import { parseInput } from "../../support/validation.ts";
import { digest, withoutUndefined } from "../../support/values.ts";

export type Step = <Kind extends PausableStep, Output extends SpanOutput<Kind>>(
  kind: Kind,
  input: SpanInput<Kind>,
  work: () => Promise<Output> | Output,
) => Promise<Output>;

export interface Pause {
  spanId: number;
  rootId: number;
  kind: PausableStep;
  editable: boolean;
}

/**
 * The one wrapper that every step goes through, and the whole debugger. It holds a step after it has run, when both
 * its input and its output are there to read.
 */
export class Stepper {
  breakpoints: ReadonlySet<Breakpoint> = new Set();
  /** A breakpoint of this session alone, which goes once it has held. */
  pauseOnceAfter?: PausableStep;
  readonly #recorder: Recorder;
  readonly #onChange: () => void;
  #stepping = false;
  #held?: { pause: Pause; output: unknown; release(edited?: AssembleResult): void };

  constructor(recorder: Recorder, onChange: () => void) {
    this.#recorder = recorder;
    this.#onChange = onChange;
  }

  get pause(): Pause | undefined {
    return this.#held?.pause;
  }

  /** The wrapper for one turn or compaction. Once `signal` is aborted it holds nothing. A scenario brings a `planned` edit. */
  stepsOf(signal: AbortSignal, planned?: AssemblyEdit): Step {
    this.#stepping = false;
    signal.addEventListener("abort", () => this.#held?.release());

    return async (kind, input, work) => {
      let span: SpanRef | undefined;
      const running = this.#recorder.record(kind, input, (ref) => ((span = ref), work()));
      const [result] = await Promise.allSettled([running]);
      const failed = result.status === "rejected";
      const wanted =
        this.#stepping ||
        kind === this.pauseOnceAfter ||
        this.breakpoints.has(kind) ||
        (failed && this.breakpoints.has("error"));
      if (!span || span.background || signal.aborted || this.#held) return running;
      if (kind === this.pauseOnceAfter) this.pauseOnceAfter = undefined;

      const editable = kind === "assemble" && span.turn !== null && !failed;
      const pause = { spanId: span.id, rootId: span.rootId, kind, editable };
      const edited =
        planned && editable
          ? applyEdit(result.value as AssembleResult, planned)
          : wanted && (await this.#hold(pause, failed || result.value));
      if (!edited) return running;
      this.#recorder.begin("edit", {}).end(edited);
      return edited as Awaited<typeof running>;
    };
  }

  /**
   * `step` holds again after the next step. An invalid edit is refused, and the step stays held. With `spanId`, no
   * other step is let go.
   */
  resume(how: "continue" | "step", edit?: AssemblyEdit, spanId = this.pause?.spanId): void {
    const held = this.pause?.spanId === spanId ? this.#held : undefined;
    if (!held && edit)
      throw new InputError("The turn is no longer paused at this assembly, so the edit was not applied");
    if (!held) return;
    if (edit && !held.pause.editable) throw new InputError("Only a turn's assembly can be edited");
    const edited = edit && applyEdit(held.output as AssembleResult, edit);
    this.#stepping = how === "step";
    held.release(edited);
  }

  async #hold(pause: Pause, output: unknown): Promise<AssembleResult | undefined> {
    const { promise, resolve: release } = Promise.withResolvers<AssembleResult | undefined>();
    this.#held = { pause, output, release };
    this.#onChange();
    const edited = await promise;
    this.#held = undefined;
    this.#onChange();
    return edited;
  }
}

const EDITED = "edited-";

export const isEdited = (assembly: AssembleResult | undefined): boolean =>
  assembly?.contextProjection?.fingerprint?.startsWith(EDITED) ?? false;

function applyEdit(assembly: AssembleResult, edit: AssemblyEdit): AssembleResult {
  const edited = parseInput(assemblyShape, { ...assembly, ...withoutUndefined(edit) }, "The edited assembly");
  if (edit.messages === undefined) return edited;
  // Without a fingerprint of their own, the new messages would not be projected under `legacy` or a running epoch.
  const fingerprint = EDITED + digest(edited.messages);
  return {
    ...edited,
    estimatedTokens: estimateTokens(edited.messages),
    contextProjection: { mode: "per_turn", ...edited.contextProjection, fingerprint },
  };
}
