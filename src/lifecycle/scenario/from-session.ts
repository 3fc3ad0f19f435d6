import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import JSON5 from "json5";
import type { Action } from "../analysis/actions.ts";
import { secretsIn } from "../plugins/config.ts";
import type { Session } from "../session/session.ts";
import { setupToRepeat } from "../supervision/lock.ts";
import { MEGABYTE } from "../support/bytes.ts";
import { maskCredentials } from "../support/credentials.ts";
import { InputError } from "../support/errors.ts";
import { parseCommand } from "../turn/commands.ts";
import { SCENARIO_VERSION, type Scenario, type ScenarioFile, type ScenarioStep } from "./scenario.ts";

const MAX_WORKSPACE_BYTES = 4 * MEGABYTE;

export const isEngineSwitch = (text: string): boolean => parseCommand(text)?.name === "engine";

async function actionsOf(session: Session): Promise<Action[]> {
  const actions = (await session.query("actions", undefined)).filter(({ text }) => !isEngineSwitch(text));
  if (!actions.some(({ turn }) => turn)) throw new InputError("This session has no turns yet");
  return actions;
}

const stepOf = ({ text, script }: Action): ScenarioStep => ({ say: text, ...(script && { model: script }) });

/** The text files of a scratch workspace, which the session's tools may need again. A named workspace stays where it is. */
async function scratchFilesOf({ store }: Session): Promise<Scenario["files"]> {
  const files: Scenario["files"] = {};
  if (store.setup.workspace) return files;
  let bytes = 0;
  for (const entry of await readdir(store.workspace, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const file = join(entry.parentPath, entry.name);
    bytes += (await stat(file)).size;
    if (bytes > MAX_WORKSPACE_BYTES) {
      throw new InputError(
        `${store.workspace} holds more than the ${MAX_WORKSPACE_BYTES / MEGABYTE} MB that a scenario can bring`,
      );
    }
    const content = await readFile(file);
    if (isUtf8(content)) files[relative(store.workspace, file)] = content.toString();
  }
  return files;
}

/** A session's prompts and commands, with no engine of their own, for running under other set-ups. */
export async function promptsOf(session: Session): Promise<Scenario> {
  const { title, pins } = session.store.state;
  const setup = setupToRepeat(session.store.state);
  const { seedFile } = session.store;
  const steps = (await actionsOf(session)).map(stepOf);
  const files = await scratchFilesOf(session);
  return { title, pins, files, steps, setup, history: existsSync(seedFile) ? seedFile : undefined };
}

/** A scenario file that repeats a session, engine switches included, without its credentials or its model's address. */
export async function scenarioTextOf(session: Session): Promise<string> {
  const actions = await actionsOf(session);
  const first = actions.find(({ setup }) => setup)?.setup;
  let engine = first?.engine;
  const steps = actions.flatMap((action) => {
    const switched =
      action.setup && action.setup.engine !== engine ? [`/engine ${(engine = action.setup.engine)}`] : [];
    return [...switched, action.script ? stepOf(action) : action.text];
  });

  const { title, pins, setup } = session.store.state;
  const { model, runtime, tokenBudget, workspace, projection, compaction, codexConfig } = setup;
  const scenario: ScenarioFile = {
    version: SCENARIO_VERSION,
    title,
    config: {
      agents: {
        defaults: {
          model,
          models: { [model]: { agentRuntime: { id: runtime } } },
          contextTokens: tokenBudget,
          workspace,
        },
      },
      plugins: { slots: { contextEngine: first?.engine }, load: { paths: setup.pluginPaths }, entries: setup.plugins },
      turnscope: { projection, compaction, codexConfig },
    },
    pins,
    files: await scratchFilesOf(session),
    steps,
  };

  const sourceOf = (id: string): object => session.status.plugins.find((plugin) => plugin.id === id) ?? {};
  const secrets = [
    ...secretsIn(codexConfig, {}),
    ...Object.entries(setup.plugins).flatMap(([id, { config }]) => secretsIn(config, sourceOf(id))),
  ];
  const replacer = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? maskCredentials(value, secrets) : value;
  const { seedFile } = session.store;
  const hint = existsSync(seedFile)
    ? `// The session began with imported history: run this with --from ${seedFile}\n`
    : "";
  return `${hint}${JSON5.stringify(scenario, { space: 2, quote: '"', replacer })}\n`;
}
