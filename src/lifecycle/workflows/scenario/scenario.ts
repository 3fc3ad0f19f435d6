import { basename, dirname, isAbsolute, normalize, resolve } from "node:path";
import { z } from "zod";
import type { AgentMessage, ImageBlock } from "../../domain/engine/messages.ts";
import { messageShape } from "../../domain/engine/shapes.ts";
import { MAX_INPUT_CHARS } from "../../domain/projection/limits.ts";
import { scriptActionShape } from "../../domain/settings/script.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { assemblyEditShape } from "../../domain/turn/assembly-edit.ts";
import { evidentCommand } from "../../domain/turn/commands.ts";
import { configShape, setupFromConfig } from "../../runtime/session/config-file.ts";
import { InputError } from "../../support/errors.ts";
import { readJson5 } from "../../support/json-files.ts";
import { parseInput } from "../../support/validation.ts";
import { DISTURBANCES } from "./disturbances.ts";
import { concernsRequest, expectationsShape, sought } from "./expectations.ts";

export const SCENARIO_VERSION = 1;
const MAX_STEPS = 10_000;

const stepShape = z
  .strictObject({
    say: z.string().regex(/\S/, "the step is empty").max(MAX_INPUT_CHARS),
    /** Paths from the scenario's file. */
    images: z.array(z.string()).optional(),
    model: z.array(scriptActionShape).optional(),
    /** For the step's approvals and questions, in order: a decision, or the answer's text. */
    answers: z.array(z.string()).optional(),
    /** Takes the place of parts of the turn's assembly, as an edit at a breakpoint does. */
    edit: assemblyEditShape.optional(),
    disturb: z.enum(Object.keys(DISTURBANCES) as (keyof typeof DISTURBANCES)[]).optional(),
    expect: expectationsShape.optional(),
  })
  .refine(
    ({ say, expect }) => [undefined, "heartbeat"].includes(evidentCommand(say)?.name) || !concernsRequest(expect),
    "a command sends no request of its own: put the expectation on a message",
  );
/** A step from a session brings its images `attached`, since they have no paths. */
export type ScenarioStep = z.infer<typeof stepShape> & { attached?: ImageBlock[] };

const workspacePath = z
  .string()
  .refine((path) => !isAbsolute(path) && !normalize(path).startsWith(".."), "must stay inside the workspace");

const scenarioShape = z.strictObject({
  version: z.literal(SCENARIO_VERSION, `only format ${SCENARIO_VERSION} is known`).optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  config: configShape.optional(),
  history: z.array(messageShape).optional(),
  pins: z.array(sought).default([]),
  files: z.record(workspacePath, z.string()).default({}),
  steps: z
    .array(z.preprocess((step) => (typeof step === "string" ? { say: step } : step), stepShape))
    .min(1, "a scenario needs at least one step")
    .max(MAX_STEPS),
});
export type ScenarioFile = z.input<typeof scenarioShape>;

export interface Scenario extends Pick<z.infer<typeof scenarioShape>, "description" | "pins" | "files"> {
  title: string;
  steps: ScenarioStep[];
  setup: Partial<Setup>;
  /** What was said before, or a session file that holds it. */
  history?: string | AgentMessage[];
}

function parseScenario(value: unknown, file: string): Scenario {
  if (Array.isArray(value)) throw new InputError(`${file}: a scenario is an object, as in { steps: ["Hello"] }`);
  const {
    config = {},
    title = basename(file),
    description,
    history,
    pins,
    files,
    steps,
  } = parseInput(scenarioShape, value, file);
  for (const step of steps) step.images &&= step.images.map((path) => resolve(dirname(file), path));
  return { title, description, history, pins, files, steps, setup: setupFromConfig(config, file) };
}

export async function readScenario(file: string): Promise<Scenario> {
  return parseScenario(await readJson5(file, z.unknown()), file);
}
