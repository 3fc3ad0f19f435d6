import { existsSync } from "node:fs";
import JSON5 from "json5";
import type { Action } from "../analysis/actions.ts";
import type { Session } from "../session/session.ts";
import { InputError } from "../support/errors.ts";
import { parseCommand } from "../turn/commands.ts";
import { SCENARIO_VERSION, type Scenario, type ScenarioFile, type ScenarioStep } from "./scenario.ts";

export const isEngineSwitch = (text: string): boolean => parseCommand(text)?.name === "engine";

async function actionsOf(session: Session): Promise<Action[]> {
  const actions = (await session.query("actions", undefined)).filter(({ text }) => !isEngineSwitch(text));
  if (!actions.some(({ turn }) => turn)) throw new InputError("This session has no turns yet");
  return actions;
}

const stepOf = ({ text, script }: Action): ScenarioStep => ({ say: text, ...(script && { model: script }) });

/** A session's prompts and commands, with no engine of their own, for running under other set-ups. */
export async function promptsOf(session: Session): Promise<Scenario> {
  const { title, pins, setup } = session.store.state;
  const { seedFile } = session.store;
  const steps = (await actionsOf(session)).map(stepOf);
  return { title, pins, files: {}, steps, setup, history: existsSync(seedFile) ? seedFile : undefined };
}

/** A scenario file that repeats a session, engine switches included. Its text comes from the masked recording. */
export async function scenarioTextOf(session: Session): Promise<string> {
  const actions = await actionsOf(session);
  const first = actions.find(({ setup }) => setup)?.setup;
  let engine = first?.engine;
  const steps = actions.flatMap((action) => {
    const switched =
      action.setup && action.setup.engine !== engine ? [`/engine ${(engine = action.setup.engine)}`] : [];
    return [...switched, action.script ? stepOf(action) : action.text];
  });

  const { pins, setup } = session.store.state;
  const scenario: ScenarioFile = {
    version: SCENARIO_VERSION,
    config: {
      agents: { defaults: { contextTokens: setup.tokenBudget } },
      plugins: { slots: { contextEngine: first?.engine }, load: { paths: setup.pluginPaths } },
      turnscope: { projection: setup.projection, compaction: setup.compaction },
    },
    pins,
    steps,
  };
  return `${JSON5.stringify(scenario, { space: 2, quote: '"' })}\n`;
}
