import { join } from "node:path";
import { DEFAULT_SETUP, type Setup } from "../../domain/settings/setup.ts";
import { resolveEngineName } from "../../runtime/engines/names.ts";
import { InputError } from "../../support/errors.ts";
import { DEFAULT_ENGINES, DEMO } from "../../workflows/evaluate/defaults.ts";
import type { EvaluationRequest } from "../../workflows/evaluate/evaluate.ts";
import { gatewayFolderOf } from "../../workflows/evaluate/gateway/gateway.ts";
import { writeInventedSession } from "../../workflows/evaluate/invented-session.ts";
import { readQuestions } from "../../workflows/evaluate/questions.ts";
import type { Input } from "../../workflows/evaluate/sources.ts";
import { setupFromFlags, type SetupFlags } from "./setup-flags.ts";

export interface EvaluateOptions extends Omit<SetupFlags, "engine"> {
  engine?: string[];
  sweep?: string[];
  session?: string;
  pin?: string[];
  questions?: string;
  offline?: boolean;
}

export const writeDemoSession = (home: string): Promise<string> => writeInventedSession(join(home, DEMO.file));

/** The engine of a config that was given is set against the built-in ones, or against what a gateway runs. */
function enginesOf(named: string[], { engine }: Partial<Setup>, inputs: Input[]): string[] {
  if (named.length > 0) return named.map((name) => resolveEngineName(name, process.cwd()));
  return engine === undefined ? [] : [...(gatewayFolderOf(inputs) ? [] : DEFAULT_ENGINES), engine];
}

/** With no path, it is of the invented session. */
export async function planEvaluation(
  paths: string[],
  options: EvaluateOptions,
  home: string,
): Promise<EvaluationRequest> {
  const { engine = [], sweep = [], session, pin: pins = [], questions, offline, ...flags } = options;
  if (pins.some((pin) => pin.trim() === "")) throw new InputError("--pin needs some text");
  if (session !== undefined && paths.length !== 1)
    throw new InputError("--session needs one store or folder to choose from");
  const given = await setupFromFlags(flags, { offline });
  const isDemo = paths.length === 0;
  const isBareDemo = isDemo && engine.length + sweep.length === 0 && !given.projection;
  const inputs = (isDemo ? [await writeDemoSession(home)] : paths).map((path) => ({ path, session }));
  return {
    setup: {
      ...DEFAULT_SETUP,
      ...(isDemo && { tokenBudget: DEMO.tokenBudget }),
      ...given,
      ...(offline && { modelSource: "offline" }),
    },
    engines: enginesOf(engine, given, inputs),
    sweeps: isBareDemo ? [DEMO.sweep] : sweep,
    pins,
    questions: questions === undefined ? [] : await readQuestions(questions),
    inputs,
  };
}
