import { setTimeout as delay } from "node:timers/promises";
import { commitsTurns } from "../../domain/engine/capabilities.ts";
import type { CommitTurnParams } from "../../domain/engine/contract.ts";
import type { JobOptions } from "../../runtime/session/runner.ts";
import type { Session, Submitted } from "../../runtime/session/session.ts";

const POLL_MS = 20;
/** The model holds its answer for longer than anyone would wait, so the turn can only end by being stopped. */
const HELD_MS = 600_000;

type Submit = (session: Session, text: string, options: JobOptions) => Promise<Submitted>;

/** Ends every plugin's process, as a restart of the gateway does. The next step starts them again. */
export const restartPlugins = (session: Session): Promise<void> =>
  session.enqueue("Restart", () => session.runner.plugins.close());

/** An engine of the older contract has no commit to be given again. */
async function commitAgain(session: Session): Promise<void> {
  const { runner } = session;
  const recorded = await session.query("commit", { rootId: runner.lastJob?.id ?? 0 });
  if (!recorded || !commitsTurns(runner.plugins.engine)) return;
  await session.enqueue("Commit again", (signal) =>
    runner.root("check", { text: "Commit the last turn again" }, () =>
      runner.withEngine(signal, {}, async ({ engine, engineHost }) => {
        // A recording does not hold the functions in this.
        const { runtimeContext } = engineHost.paramsFor(engine, { caller: "commit" });
        // A failure is recorded in its step, where the findings see it.
        const answer = await engine
          .commitTurn?.({ ...(recorded as CommitTurnParams), runtimeContext })
          .catch(() => undefined);
        return { text: `The engine answered ${JSON.stringify(answer)}.` };
      }),
    ),
  );
  await runner.quiet();
}

const stoppedAtModel: Submit = async (session, text, options) => {
  const submitting = session.submit(text, { ...options, script: [{ delayMs: HELD_MS }] });
  const isWaiting = async (): Promise<boolean> => {
    const { steps } = await session.query("steps", { rootId: session.runner.lastJob?.id ?? 0 });
    return steps.some(({ kind, status }) => kind === "model-turn" && status === "running");
  };
  let ended = false;
  while (!ended && !(await isWaiting()))
    ended = await Promise.race([submitting.then(() => true), delay(POLL_MS, false)]);
  session.stop();
  return submitting;
};

const after =
  (event: (session: Session) => Promise<void>): Submit =>
  async (session, text, options) => {
    await event(session);
    return session.submit(text, options);
  };

/** What can befall a step that nobody can type: each submits it in its own way. */
export const DISTURBANCES = {
  none: (session, text, options) => session.submit(text, options),
  restart: after(restartPlugins),
  "commit-again": after(commitAgain),
  stop: stoppedAtModel,
  "hold-back": (session, text, options) => session.submit(text, { ...options, dryRun: true }),
} satisfies Record<string, Submit>;
