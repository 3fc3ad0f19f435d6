import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import JSON5 from "json5";
import type { Action } from "../../analysis/views/actions.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { manifestsOf, splitSecrets } from "../../formats/plugin/secrets.ts";
import type { Session } from "../../runtime/session/session.ts";
import { setupToRepeat } from "../../runtime/store/protection.ts";
import { MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";
import { addSecret, masked } from "../../support/secrets.ts";
import { SCENARIO_VERSION, type Scenario, type ScenarioFile, type ScenarioStep } from "./scenario.ts";
import { isSwitch, modelReferenceOf, switchesBetween } from "./switches.ts";

const MAX_WORKSPACE_BYTES = 4 * MEGABYTE;

async function actionsOf(session: Session): Promise<Action[]> {
  const actions = (await session.query("actions", undefined)).filter(({ text }) => !isSwitch(text));
  if (!actions.some(({ turn }) => turn)) throw new InputError("This session has no turns yet");
  return actions;
}

/** Whether a message can still be steered is a matter of timing, so each one follows its turn as a turn of its own. */
function stepsOf({ text, images, script, steered = [] }: Action): ScenarioStep[] {
  const joined = steered.map((message) => ({ say: message.text, attached: message.images }));
  return [{ say: text, attached: images, model: script }, ...joined];
}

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

/** A session's prompts and commands, with no switches of their own, for running under other set-ups. */
export async function promptsOf(session: Session): Promise<Scenario> {
  const { title, pins } = session.store.state;
  const setup = setupToRepeat(session.store.state);
  const { seedFile } = session.store;
  const steps = (await actionsOf(session)).flatMap(stepsOf);
  const files = await scratchFilesOf(session);
  return { title, pins, files, steps, setup, history: existsSync(seedFile) ? seedFile : undefined };
}

/** The settings of the plugins that a scenario names, with their secrets masked. One that is off needs no config. */
async function pluginEntriesOf(setup: Setup, engines: string[]): Promise<Setup["plugins"]> {
  const entries: Setup["plugins"] = {};
  for (const [id, manifest] of await manifestsOf(setup, engines)) {
    const settings = setup.plugins[id];
    if (!settings) continue;
    const { shown, secrets } = splitSecrets(settings.config, manifest);
    for (const secret of secrets) addSecret(secret);
    entries[id] =
      settings.enabled === false && !manifest.isEngine ? { enabled: false } : { ...settings, config: shown };
  }
  return entries;
}

/** A scenario file that repeats a session, switches included, without its credentials or its model's address. */
export async function scenarioTextOf(session: Session): Promise<string> {
  const { title, pins, setup } = session.store.state;
  const actions = await actionsOf(session);
  const setups = actions.flatMap((action) => action.setup ?? []);
  const [first = setup] = setups;
  let current = first;
  const steps = actions.flatMap((action): ScenarioStep[] => {
    const switches = switchesBetween(current, action.setup ?? current);
    current = action.setup ?? current;
    return [...switches.map((say) => ({ say })), ...stepsOf(action)];
  });

  const { tokenBudget: contextTokens, workspace, projection, compaction } = setup;
  const model = modelReferenceOf(first);
  const entries = await pluginEntriesOf(
    setup,
    setups.map(({ engine }) => engine),
  );
  const scenario: ScenarioFile = {
    version: SCENARIO_VERSION,
    title,
    config: {
      agents: {
        defaults: { model, models: { [model]: { agentRuntime: { id: first.runtime } } }, contextTokens, workspace },
      },
      plugins: { slots: { contextEngine: first.engine }, load: { paths: setup.pluginPaths }, entries },
      turnscope: { host: first.host, projection, compaction, codexConfig: splitSecrets(setup.codexConfig).shown },
    },
    pins,
    files: await scratchFilesOf(session),
    steps: steps
      .filter(({ say }) => say.trim())
      .map(({ say, model: script }) => (script ? { say, model: script } : say)),
  };

  const { seedFile } = session.store;
  const hints = [
    existsSync(seedFile) && `// The session began with imported history: run this with --from ${seedFile}\n`,
    steps.some(({ attached }) => attached?.length) &&
      "// The session's images are left out: add them to a step as `images`\n",
  ];
  return `${hints.filter(Boolean).join("")}${JSON5.stringify(masked(scenario), { space: 2, quote: '"' })}\n`;
}
