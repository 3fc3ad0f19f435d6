import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import JSON5 from "json5";
import type { Severity } from "../../domain/views/blame.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import type { Session } from "../../runtime/session/session.ts";
import { scenarioTextOf } from "../scenario/from-session.ts";
import type { ScenarioFile, ScenarioStep } from "../scenario/scenario.ts";
import { IMAGE } from "./histories.ts";
import { shrink } from "./shrink.ts";
import { playTrial, STEP_FAILED, type Fault, type Trial } from "./trial.ts";

/** An engine that hangs makes every attempt slow. After this, the smallest so far will do. */
const SHRINK_MS = 60_000;
const IMAGE_FILE = "image.png";

export interface Reproduction {
  /** A file for `turnscope run`, which fails for as long as the fault is there. */
  scenario: string;
  historyMessages: number;
  steps: number;
}

/** Finds the least that shows a fault of `session`'s, and saves it in that session's folder. */
export async function reproduce(
  manager: SessionManager,
  { session, trial, fault }: { session: Session; trial: Trial; fault: Fault },
  options: { signal: AbortSignal; failOn: Severity },
): Promise<Reproduction> {
  const deadline = performance.now() + SHRINK_MS;
  const smallest = await shrink(trial, async (candidate) => {
    if (performance.now() > deadline) return false;
    const attempt = await manager.start({ setup: session.store.setup, disposable: true });
    const { faults } = await playTrial(attempt, candidate, options).finally(() => manager.delete(attempt.id));
    return faults.some(({ identity }) => identity === fault.identity);
  });
  const scenario = await save(session, smallest, fault);
  return { scenario, historyMessages: smallest.history.length, steps: smallest.steps.length };
}

async function save(session: Session, { history, steps }: Trial, { rule, message }: Fault): Promise<string> {
  const dir = await mkdtemp(join(session.store.dir, "failure-"));
  if (steps.some(({ attached }) => attached)) await writeFile(join(dir, IMAGE_FILE), IMAGE.data, "base64");
  const written = ({ attached, expect, ...step }: ScenarioStep, index: number): object => ({
    ...step,
    images: attached && [IMAGE_FILE],
    expect: index === steps.length - 1 && rule !== STEP_FAILED ? { ...expect, noFindings: [rule] } : expect,
  });
  const { version, config } = JSON5.parse<ScenarioFile>(await scenarioTextOf(session));
  const content = { version, title: rule, description: message, config, steps: steps.map(written), history };
  const file = join(dir, `${rule}.json5`);
  await writeFile(file, `${JSON5.stringify(content, { space: 2, quote: '"' })}\n`);
  return file;
}
