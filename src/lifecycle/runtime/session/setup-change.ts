import { statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import JSON5 from "json5";
import { contextSettingsShape, setupShape, type Setup } from "../../domain/settings/setup.ts";
import { withSecretsOf } from "../../formats/plugin/secrets.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { requireShallow } from "../../support/nesting.ts";
import { parseInput } from "../../support/validation.ts";
import { resolveEngineName } from "../engines/names.ts";
import { checkModelSetup } from "../harness/model-access.ts";
import { checkedPlugins, requireSound, type DeclaredPlugin } from "../plugins/declared.ts";
import { requireUnlocked } from "../store/protection.ts";
import type { SessionState } from "../store/store.ts";
import type { Session } from "./session.ts";
import { CHANGE_SETTINGS, changedKeys, describeChange } from "./setup-history.ts";
import { Withdrawn } from "./waiting.ts";

export interface ChangeOptions {
  /** Every plugin must load. Otherwise only those that the change concerns: a broken one holds up nothing else. */
  strict?: boolean;
  sentAt?: number;
}

/** Refuses a set-up that cannot run, as far as that shows without starting anything. */
export function checkSetup(candidate: Setup): Setup {
  const setup = parseInput(setupShape, candidate, "The settings are invalid");
  checkModelSetup(setup);
  for (const folder of [setup.workspace, setup.pluginStateFrom]) {
    if (folder && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      throw new InputError(`${folder}: no such folder`);
  }
  return { ...setup, engine: resolveEngineName(setup.engine, process.cwd()) };
}

function concernedBy(change: Partial<Setup>, previous: Setup, strict = false): (plugin: DeclaredPlugin) => boolean {
  const { engine, pluginPaths, plugins = previous.plugins } = change;
  return ({ path, isEngine, source }) =>
    strict ||
    (isEngine && engine !== undefined) ||
    (pluginPaths?.includes(path) === true && !previous.pluginPaths.includes(path)) ||
    (source !== undefined && !isDeepStrictEqual(plugins[source.id], previous.plugins[source.id]));
}

/** The set-up that a change leads to. Plugins' configs are held against their manifests, and nothing is touched. */
export async function checkChange(state: SessionState, change: Partial<Setup>, strict?: boolean): Promise<Setup> {
  requireUnlocked(state, change);
  const setup = checkSetup({ ...state.setup, ...change });
  requireSound((await checkedPlugins(setup)).filter(concernedBy(change, state.setup, strict)));
  return setup;
}

/** If a plugin that it concerns does not load, or it is stopped, the old set-up stays. */
export async function changeSetup(
  { store, runner }: Session,
  change: Partial<Setup>,
  signal: AbortSignal,
  strict?: boolean,
): Promise<void> {
  await runner.engineHost.maintained();
  const { setup: previous, autoHost } = store.state;
  const next = await checkChange(store.state, change, strict);
  // Only its own keys are touched, since a mute does not wait and may come in between.
  const keys = changedKeys(previous, next);
  const taking = (from: Setup): Setup => ({
    ...store.setup,
    ...Object.fromEntries(keys.map((key) => [key, from[key]])),
  });
  await store.update({ setup: taking(next) });
  try {
    await runner.load(signal);
    if (signal.aborted) throw new Withdrawn("The change was stopped, and the settings are as they were");
    runner.plugins.require(concernedBy(change, previous, strict));
  } catch (error) {
    await store.note({ setup: taking(previous), autoHost });
    if (keys.length > 0) await runner.plugins.survey();
    throw error;
  }
}

/** The same, as an entry in the history. Resolves with what that says, or with nothing if no setting differs. */
export async function recordChange(
  session: Session,
  change: Partial<Setup>,
  signal: AbortSignal,
  { strict, sentAt }: ChangeOptions,
): Promise<string | undefined> {
  const { store, runner } = session;
  const before = store.setup;
  const changed = changedKeys(before, checkSetup({ ...before, ...change }));
  if (changed.length === 0) return void (await changeSetup(session, change, signal, strict));
  const { text } = await runner.root("command", { text: CHANGE_SETTINGS, changed, sentAt }, async () => {
    await changeSetup(session, change, signal, strict);
    return { text: await describeChange(before, store.setup, changed) };
  });
  return text;
}

const typedShape = contextSettingsShape
  .extend({ tokenBudget: setupShape.shape.tokenBudget.nullable() })
  .partial()
  .strict();

/** What follows `/settings`. Other plugins keep their entries, and a masked secret its value. */
export function parseSettings(typed: string, { plugins: current }: Setup): Partial<Setup> {
  let value: unknown;
  try {
    value = JSON5.parse(typed);
  } catch (error) {
    const cause = messageOf(error).replace("JSON5: ", "");
    throw new InputError(`/settings takes an object, as in { tokenBudget: 4000 }: ${cause}`);
  }
  requireShallow(value, "/settings");
  const { plugins, tokenBudget, ...others } = parseInput(typedShape, value, "/settings");
  return {
    ...others,
    ...(tokenBudget !== undefined && { tokenBudget: tokenBudget ?? undefined }),
    ...(plugins && { plugins: { ...current, ...withSecretsOf(current, plugins) } }),
  };
}
