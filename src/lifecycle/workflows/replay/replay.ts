import { existsSync } from "node:fs";
import { hostOf } from "../../domain/settings/hosts.ts";
import { configuredModel } from "../../domain/settings/providers.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { completionKey } from "../../runtime/engines/engine-host.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import type { Session } from "../../runtime/session/session.ts";
import { setupToRepeat } from "../../runtime/store/protection.ts";
import type { Diff } from "../../support/diff.ts";
import { InputError } from "../../support/errors.ts";
import { isSwitch } from "../scenario/switches.ts";

export interface Replay {
  branch: Session;
  /** Resolves when the last turn has been driven. */
  done: Promise<void>;
}

/**
 * Makes a branch with fresh engine state and drives it through the original's turns and compactions, up to and
 * including `turn`. Replies and tool results come from the recording. The original is only read.
 */
export async function replay(
  host: SessionManager,
  original: Session,
  turn: number,
  change: Partial<Setup> = {},
): Promise<Replay> {
  const all = await original.query("actions", undefined);
  const actions = all
    .slice(0, all.findIndex((action) => action.turn === turn) + 1)
    .filter(({ text }) => !isSwitch(text));
  if (actions.length === 0) throw new InputError(`The session has no turn ${turn}`);

  const { id, title, pins, transcript } = original.store.state;
  const setup = setupToRepeat(original.store.state);
  const branch = await host.create({
    title,
    pins,
    setup: { ...setup, ...change },
    transcript: { baseId: transcript.baseId, number: 1 },
    binding: { unusable: "the earlier turns were replayed" },
    replayOf: { sessionId: id, turn },
    autoHost: original.store.host,
  });
  const completions = Map.groupBy(await original.query("completions", undefined), ({ request }) =>
    completionKey(request),
  );
  const { engineHost } = branch.runner;
  engineHost.recordedCompletions = new Map(
    [...completions].map(([key, calls]) => [key, calls.map(({ result }) => result)]),
  );

  async function drive(): Promise<void> {
    // Another engine may call for another host. If it does not load, the first turn shows why.
    const choosesHost = change.engine !== undefined && setup.host === "auto";
    if (choosesHost) await branch.configure({}).catch(() => undefined);
    if (existsSync(original.store.seedFile)) await branch.importHistory(original.store.seedFile);
    for (const { text, images, setup: then, recorded, sentAt, turn: number } of actions) {
      if (then) {
        const { engine, runtime, projection, compaction, tokenBudget, provider, model } = then;
        const sameSource = then.modelSource === setup.modelSource;
        const hasMoved = setup.modelSource === "endpoint" && provider !== setup.provider;
        await branch.store.update({
          setup: {
            ...setup,
            engine,
            host: choosesHost ? "auto" : hostOf(then),
            runtime,
            projection,
            compaction,
            tokenBudget,
            ...(sameSource && { provider, model }),
            ...(sameSource && hasMoved && configuredModel(setup, `${provider}/${model}`)),
            ...change,
          },
        });
      }
      // A plugin's command may not exist under another engine. The recording shows that it failed.
      await branch
        .submit(text, { images, recorded, sentAt, dryRun: number !== undefined && !recorded.outcome })
        .catch((error: unknown) => {
          if (then) throw error;
        });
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
  return { branch, done: drive().finally(() => engineHost.recordedCompletions.clear()) };
}

/** One turn's request or assembly in `session` against the same turn in `base`. Undefined when either has none. */
export async function diffTurn(
  host: SessionManager,
  { base, session, turn, of }: { base: string; session: string; turn: number; of: "request" | "assembly" },
): Promise<Diff | undefined> {
  const against = await host.query(base, "turnText", { turn, of });
  if (against === undefined) return undefined;
  // Each session's scratch workspace is named after it, which is no difference worth showing.
  const comparable = of === "request" ? against.replaceAll(base, session) : against;
  return host.query(session, "diff", { turn, of, against: comparable });
}

/** Each assembly of a branch against the original's. */
export async function replayDiffs(host: SessionManager, branch: Session): Promise<{ turn: number; diff?: Diff }[]> {
  const { replayOf } = branch.store.state;
  if (!replayOf) return [];
  const turns = Array.from({ length: replayOf.turn }, (_unused, index) => index + 1);
  const sides = { base: replayOf.sessionId, session: branch.id, of: "assembly" } as const;
  return Promise.all(turns.map(async (turn) => ({ turn, diff: await diffTurn(host, { ...sides, turn }) })));
}
