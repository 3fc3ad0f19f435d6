import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Session, Submitted } from "../session/session.ts";
import { InputError, messageOf } from "../support/errors.ts";
import type { Scenario, ScenarioStep } from "./scenario.ts";

export interface PlayedStep {
  step: ScenarioStep;
  /** Absent when a command threw. */
  submitted?: Submitted;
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
  if (scenario.history) await session.importHistory(scenario.history);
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

function outcomeOf(submitted: Submitted): { status: string; reply: string; error?: string } {
  if (submitted.kind === "turn") return submitted.result;
  if (submitted.kind === "command") return { status: "completed", reply: submitted.result.text };
  return { status: submitted.result.ok ? "completed" : "failed", reply: "", error: submitted.result.reason };
}

async function playStep(session: Session, step: ScenarioStep): Promise<PlayedStep> {
  const submitted = await session.submit(step.say, { script: step.model });
  const { status, reply, error } = outcomeOf(submitted);
  const { inRequest = [], notInRequest = [], inReply = [], status: wanted = "completed" } = step.expect ?? {};
  const failures = inReply.filter((text) => !reply.includes(text)).map((text) => `"${text}" is not in the reply`);
  if (status !== wanted)
    failures.unshift(
      `The ${submitted.kind} ${status === "interrupted" ? "was " : ""}${status}${error ? `: ${error}` : ""}`,
    );

  const texts = [...inRequest, ...notInRequest];
  const found = texts.length > 0 ? await session.query("inRequest", { rootId: submitted.spanId, texts }) : [];
  if (!found) failures.push("No request was captured, so the expectations on it cannot be checked");
  for (const [index, isThere] of found?.entries() ?? []) {
    if (isThere !== index < inRequest.length)
      failures.push(`"${texts[index]}" is ${isThere ? "" : "not "}in the request`);
  }
  return { step, submitted, failures };
}
