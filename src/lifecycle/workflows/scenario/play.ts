import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { LayerOutcome } from "../../analysis/compactions/layers.ts";
import type { Session, Submitted } from "../../runtime/session/session.ts";
import { readImage } from "../../runtime/workspace/images.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { DISTURBANCES } from "./disturbances.ts";
import { unmetExpectations } from "./expectations.ts";
import { startFrom } from "./history.ts";
import type { Scenario, ScenarioStep } from "./scenario.ts";

export interface PlayedStep {
  step: ScenarioStep;
  /** Absent when a command threw. */
  submitted?: Submitted;
  /** What each layer did, if the step was a compaction. */
  layers?: LayerOutcome[];
  /** What failed: the step itself, or an expectation. */
  failures: string[];
}

export interface PlayOptions {
  signal?: AbortSignal;
  onStep?(played: PlayedStep, index: number): void;
}

/** Types a scenario into a session. After each step it waits for quiet, so that a run does not depend on timing. */
export async function playScenario(
  session: Session,
  scenario: Scenario,
  options: PlayOptions = {},
): Promise<PlayedStep[]> {
  const { signal } = options;
  await writeFiles(session, scenario.files);
  await session.setPins([...session.store.state.pins, ...scenario.pins]);
  if (scenario.history) await startFrom(session, scenario.history);
  signal?.addEventListener("abort", () => session.stop());

  const steps: PlayedStep[] = [];
  for (const [index, step] of scenario.steps.entries()) {
    if (signal?.aborted) break;
    const played = await playStep(session, step).catch((error: unknown): PlayedStep => {
      if (error instanceof InputError) throw new InputError(`Step ${index + 1}: ${error.message}`);
      return { step, failures: [messageOf(error)] };
    });
    if (!(await session.runner.quiet(signal)) && !signal?.aborted)
      played.failures.push("A plugin was still busy at the time limit");
    steps.push(played);
    options.onStep?.(played, index);
  }
  return steps;
}

async function writeFiles({ store }: Session, files: Scenario["files"]): Promise<void> {
  if (Object.keys(files).length > 0 && store.setup.workspace) {
    throw new InputError("This scenario brings its own files, so it runs in a scratch workspace: do not name one");
  }
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(store.workspace, path)), { recursive: true });
    await writeFile(join(store.workspace, path), text);
  }
}

async function playStep(session: Session, step: ScenarioStep): Promise<PlayedStep> {
  const images = step.attached ?? (await Promise.all(step.images?.map(readImage) ?? []));
  const submitted = await DISTURBANCES[step.disturb ?? "none"](session, step.say, {
    script: step.model,
    answers: step.answers,
    edit: step.edit,
    images,
  });
  const compactions = submitted.kind === "compaction" ? await session.query("compactions", undefined) : [];
  const layers = compactions.find(({ rootId }) => rootId === submitted.spanId)?.layers;
  return { step, submitted, layers, failures: await unmetExpectations(session, submitted, step.expect) };
}
