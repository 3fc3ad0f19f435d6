import { existsSync } from "node:fs";
import { configuredModel } from "../../domain/settings/providers.ts";
import type { ContextSettings, Setup, TurnSetup } from "../../domain/settings/setup.ts";
import { evidentCommand } from "../../domain/turn/commands.ts";
import { withSecretsOf } from "../../formats/plugin/secrets.ts";
import { completionKey } from "../../runtime/engines/engine-host.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import type { Session } from "../../runtime/session/session.ts";
import { setupToRepeat } from "../../runtime/store/protection.ts";
import type { Diff } from "../../support/diff.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { isRepeated } from "../scenario/switches.ts";

export interface Replay {
  branch: Session;
  /** Resolves when the last turn has been driven. */
  done: Promise<void>;
}

/** The set-up that an action ran under, with `change` on top. What it did not record is as in `setup`. */
function setupAt(then: TurnSetup, settings: ContextSettings | undefined, setup: Setup, change: Partial<Setup>): Setup {
  const plugins = { ...setup.plugins, ...withSecretsOf(setup.plugins, settings?.plugins), ...change.plugins };
  const { engine, runtime, projection, compaction, tokenBudget, provider, model } = then;
  const sameSource = then.modelSource === setup.modelSource;
  const hasMoved = setup.modelSource === "endpoint" && provider !== setup.provider;
  return {
    ...setup,
    ...settings,
    engine,
    host: then.host ?? setup.host,
    runtime,
    projection,
    compaction,
    tokenBudget,
    ...(sameSource && { provider, model }),
    ...(sameSource && hasMoved && configuredModel(setup, `${provider}/${model}`)),
    ...change,
    plugins,
  };
}

/**
 * Makes a branch with fresh engine state and drives it through the original's turns and compactions, up to and
 * including the turn `upTo` or the last, each under the set-up that it had. Replies and tool results come from the recording. The original
 * is only read. `change` holds for every turn, and names only the plugins whose settings it replaces.
 */
export async function replay(
  manager: SessionManager,
  original: Session,
  upTo: number | undefined,
  change: Partial<Setup> = {},
  { disposable }: { disposable?: true } = {},
): Promise<Replay> {
  const all = await original.query("actions", undefined);
  const turn = upTo ?? all.findLast((action) => action.turn)?.turn ?? 0;
  const end = upTo === undefined ? all.length : all.findIndex((action) => action.turn === turn) + 1;
  const actions = all.slice(0, end).filter(isRepeated);
  if (upTo !== undefined && actions.length === 0) throw new InputError(`The session has no turn ${turn}`);

  const { id, title, pins, transcript } = original.store.state;
  const setup = setupToRepeat(original.store.state);
  // Another engine may call for another host.
  const asked = change.engine !== undefined && setup.host === "auto" ? { host: setup.host, ...change } : change;
  // A command records no engine, and is given that of the turn which follows it.
  let then: TurnSetup | undefined;
  const setups = actions
    .toReversed()
    .map((action) => {
      then = action.setup ?? then;
      return then ? setupAt(then, action.settings, setup, asked) : setup;
    })
    .toReversed();
  const branch = await manager.create({
    title,
    pins,
    setup: setups[0] ?? { ...setup, ...asked },
    disposable,
    transcript: { baseId: transcript.baseId, number: 1 },
    binding: { unusable: "the earlier turns were replayed" },
    replayOf: { sessionId: id, turn },
    autoHost: original.store.host,
  });
  const completions = Map.groupBy(await original.query("completions", undefined), ({ request }) =>
    completionKey(request),
  );
  const { engineHost, plugins } = branch.runner;
  engineHost.recordedCompletions = new Map(
    [...completions].map(([key, calls]) => [key, calls.map(({ result }) => result)]),
  );

  /** `legacy` must not stand in for an engine here: its assemblies would pass for the engine's. */
  async function requireEngine(check: () => unknown): Promise<void> {
    try {
      await check();
    } catch (error) {
      await manager.delete(branch.id);
      throw new InputError(`Nothing was replayed. ${messageOf(error)}`);
    }
  }

  async function drive(): Promise<void> {
    if (existsSync(original.store.seedFile)) await branch.importHistory(original.store.seedFile);
    for (const [index, { text, images, setup: own, recorded, sentAt, turn: number }] of actions.entries()) {
      await branch.store.update({ setup: setups[index] });
      const is = number === undefined || evidentCommand(text) ? "command" : "message";
      // A plugin's command may not exist under another engine. The recording shows that it failed.
      await branch
        .submit(text, { is, images, recorded, sentAt, dryRun: number !== undefined && !recorded.outcome })
        .catch((error: unknown) => {
          if (own) throw error;
        });
      await requireEngine(() => plugins.require(({ isEngine }) => isEngine));
      await branch.runner.quiet();
    }
    await branch.store.update({
      autoHost: branch.store.host,
      setup: {
        ...branch.store.setup,
        host: change.host ?? setup.host,
        tokenBudget: change.tokenBudget ?? setup.tokenBudget,
      },
    });
  }
  await requireEngine(() => branch.configure({ engine: branch.store.setup.engine }));
  return { branch, done: drive().finally(() => engineHost.recordedCompletions.clear()) };
}

/** One turn's request or assembly in `session` against the same turn in `base`. Undefined when either has none. */
export async function diffTurn(
  manager: SessionManager,
  { base, session, turn, of }: { base: string; session: string; turn: number; of: "request" | "assembly" },
): Promise<Diff | undefined> {
  const against = await manager.query(base, "turnText", { turn, of });
  if (against === undefined) return undefined;
  // Each session's scratch workspace is named after it, which is no difference worth showing.
  const comparable = of === "request" ? against.replaceAll(base, session) : against;
  return manager.query(session, "diff", { turn, of, against: comparable });
}

/** Each assembly of a branch against the original's. */
export async function replayDiffs(manager: SessionManager, branch: Session): Promise<{ turn: number; diff?: Diff }[]> {
  const { replayOf } = branch.store.state;
  if (!replayOf) return [];
  if (!manager.has(replayOf.sessionId))
    throw new InputError("The original has been deleted, so there is nothing to compare this branch with");
  const turns = Array.from({ length: replayOf.turn }, (_unused, index) => index + 1);
  const sides = { base: replayOf.sessionId, session: branch.id, of: "assembly" } as const;
  return Promise.all(turns.map(async (turn) => ({ turn, diff: await diffTurn(manager, { ...sides, turn }) })));
}
