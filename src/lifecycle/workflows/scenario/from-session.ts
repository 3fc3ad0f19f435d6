import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import JSON5 from "json5";
import type { Action } from "../../analysis/views/actions.ts";
import {
  CONTEXT_SETTINGS,
  contextSettingsOf,
  DEFAULT_SETUP,
  type ContextSettings,
  type Setup,
} from "../../domain/settings/setup.ts";
import { masksIn, splitSecrets } from "../../formats/plugin/secrets.ts";
import type { Session } from "../../runtime/session/session.ts";
import { shownPlugins } from "../../runtime/session/setup-history.ts";
import { setupToRepeat } from "../../runtime/store/protection.ts";
import { MEGABYTE } from "../../support/bytes.ts";
import { MASK } from "../../support/credentials.ts";
import { InputError } from "../../support/errors.ts";
import { masked } from "../../support/secrets.ts";
import { SCENARIO_VERSION, type Scenario, type ScenarioFile, type ScenarioStep } from "./scenario.ts";
import { isRepeated, modelReferenceOf, settingsBetween, switchesBetween, type Switched } from "./switches.ts";

const MAX_WORKSPACE_BYTES = 4 * MEGABYTE;

async function actionsOf(session: Session): Promise<Action[]> {
  const actions = await session.query("actions", undefined);
  if (!actions.some(({ turn }) => turn)) throw new InputError("This session has no turns yet");
  return actions;
}

/** Whether a message can still be steered is a matter of timing, so each one follows its turn as a turn of its own. */
function stepsOf({ text, images, script, edit, steered = [] }: Action): ScenarioStep[] {
  const joined = steered.map((message) => ({ say: message.text, attached: message.images }));
  return [{ say: text, attached: images, model: script, edit }, ...joined];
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

/** A session's prompts and commands, with no switches or edits of their own, for running under other set-ups. */
export async function promptsOf(session: Session): Promise<Scenario> {
  const { title, pins } = session.store.state;
  const setup = setupToRepeat(session.store.state);
  const { seedFile } = session.store;
  const steps = (await actionsOf(session))
    .filter(isRepeated)
    .flatMap((action) => stepsOf({ ...action, edit: undefined }));
  const files = await scratchFilesOf(session);
  return { title, pins, files, steps, setup, history: existsSync(seedFile) ? seedFile : undefined };
}

/** The keys of a set-up whose changes a scenario repeats. */
const FOLLOWED: string[] = [...CONTEXT_SETTINGS, "engine", "runtime", "provider", "model"];

const unlessDefault = <Key extends keyof ContextSettings>(
  settings: ContextSettings,
  key: Key,
): ContextSettings[Key] | undefined =>
  isDeepStrictEqual(settings[key], DEFAULT_SETUP[key]) ? undefined : settings[key];

/** The settings that an action ran under, as far as it recorded them. The rest are as they were `before`. */
function settingsAt({ setup, settings }: Action, before: ContextSettings): ContextSettings {
  const { host = before.host, projection = before.projection, compaction = before.compaction } = setup ?? {};
  return {
    ...(settings ?? before),
    host,
    projection,
    compaction,
    plugins: { ...before.plugins, ...settings?.plugins },
  };
}

/** A scenario file that repeats a session, with its changes of set-up and its edits, and without its credentials. */
export async function scenarioTextOf(session: Session): Promise<string> {
  const { title, pins, setup } = session.store.state;
  const all = await actionsOf(session);
  const actions = all.filter(isRepeated);
  const setups = actions.flatMap((action) => action.setup ?? []);
  const [first = setup] = setups;
  // Each plugin starts with the config that it first ran with.
  const plugins = Object.assign(
    await shownPlugins(
      setup,
      setups.map(({ engine }) => engine),
    ),
    ...actions.map((action) => action.settings?.plugins).toReversed(),
  ) as Setup["plugins"];
  const known = { ...contextSettingsOf(setup), host: first.host ?? "spec", plugins };
  const initial = actions[0] ? settingsAt(actions[0], known) : known;

  let [current, settings] = [first, initial];
  const steps = actions.flatMap((action): ScenarioStep[] => {
    const next = settingsAt(action, settings);
    // A plugin's config is in place before it is loaded.
    const switches = [...settingsBetween(settings, next), ...switchesBetween(current, action.setup ?? current)];
    [current, settings] = [action.setup ?? current, next];
    return [...switches.map((say) => ({ say })), ...stepsOf(action)];
  });

  const scenario: ScenarioFile = {
    version: SCENARIO_VERSION,
    title,
    config: configOf(setup, first, initial),
    pins,
    files: await scratchFilesOf(session),
    steps: steps
      .filter(({ say }) => say.trim())
      .map(({ say, model, edit }) => (model || edit ? { say, model, edit } : say)),
  };

  const { seedFile } = session.store;
  const secrets = masksIn(masked({ config: scenario.config }));
  const unfollowed = new Set(all.flatMap(({ changed = [] }) => changed).filter((key) => !FOLLOWED.includes(key)));
  const hints = [
    existsSync(seedFile) && `The session began with imported history: run this with --from ${seedFile}`,
    steps.some(({ attached }) => attached?.length) &&
      "The session's images are left out: add them to a step as `images`",
    secrets.length > 0 && `Secrets are left out. Put them in place of ${MASK}: ${JSON.stringify(secrets)}`,
    unfollowed.size > 0 && `The session's changes of these settings are left out: ${[...unfollowed].join(", ")}`,
  ];
  const comments = hints.flatMap((hint) => (hint ? `// ${hint}\n` : []));
  return `${comments.join("")}${JSON5.stringify(masked(scenario), { space: 2, quote: '"' })}\n`;
}

function configOf(setup: Setup, first: Switched, settings: ContextSettings): ScenarioFile["config"] {
  const { workspace, mutedRules, codexConfig } = setup;
  const { tokenBudget: contextTokens, host, projection, compaction, pluginPaths: paths } = settings;
  const model = modelReferenceOf(first);
  const entries = Object.entries(settings.plugins).filter(([, entry]) => Object.keys(entry).length > 0);
  const citations = unlessDefault(settings, "citationsMode");
  const visibleReplies = unlessDefault(settings, "visibleReplies");
  const deny = unlessDefault(settings, "deniedTools");
  return {
    agents: {
      defaults: { model, models: { [model]: { agentRuntime: { id: first.runtime } } }, contextTokens, workspace },
    },
    memory: citations ? { citations } : undefined,
    messages: visibleReplies && { visibleReplies },
    tools: deny && { deny },
    plugins: { slots: { contextEngine: first.engine }, load: { paths }, entries: Object.fromEntries(entries) },
    turnscope: {
      host,
      projection,
      compaction,
      lightweight: unlessDefault(settings, "lightweight"),
      mutedRules: mutedRules.length > 0 ? mutedRules : undefined,
      codexConfig: splitSecrets(codexConfig).shown,
    },
  };
}
