import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { commitsTurns } from "../../domain/engine/capabilities.ts";
import type { CommitTurnParams } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import type { JobOptions } from "../../runtime/session/runner.ts";
import type { Session, Submitted } from "../../runtime/session/session.ts";
import { Mirror } from "../../runtime/store/mirror.ts";
import { unmetExpectations, type Expectations } from "../scenario/expectations.ts";

const POLL_MS = 20;
/** The model holds its answer for longer than anyone would wait, so the turn can only end by being stopped. */
const HELD_MS = 600_000;

/** Does to a session what a check calls for, and notes each step that does not end as it should. */
export class Driver {
  session: Session;
  readonly failures: { message: string; place: ViewLink }[] = [];
  readonly #host: SessionManager;
  readonly #signal: AbortSignal;
  #lastId = 0;

  constructor(host: SessionManager, session: Session, signal: AbortSignal) {
    this.#host = host;
    this.session = session;
    this.#signal = signal;
  }

  async startFrom(history: AgentMessage[]): Promise<void> {
    const { dir, workspace } = this.session.store;
    const file = join(dir, "history.jsonl");
    await new Mirror(file, "history", workspace).appendMessages(history);
    await this.session.importHistory(file);
    await rm(file);
  }

  async say(text: string, { status, ...options }: JobOptions & Pick<Expectations, "status"> = {}): Promise<void> {
    this.#signal.throwIfAborted();
    await this.#settle(await this.session.submit(text, options), status);
  }

  /** Stops the turn while it waits for the model. */
  async sayAndStop(text: string): Promise<void> {
    const { session } = this;
    const submitting = session.submit(text, { script: [{ delayMs: HELD_MS }] });
    const isWaiting = async (): Promise<boolean> => {
      const rootId = session.runner.lastJob?.id ?? 0;
      const { steps } = await session.query("steps", { rootId });
      return steps.some(({ kind, status }) => kind === "model-turn" && status === "running");
    };
    let ended = false;
    while (!ended && !(await isWaiting()))
      ended = await Promise.race([submitting.then(() => true), delay(POLL_MS, false)]);
    session.stop();
    await this.#settle(await submitting, "interrupted");
  }

  /** Ends the plugin's process and unloads the thread, as a restart of the gateway does. */
  async restart(): Promise<void> {
    await this.#host.closeSession(this.session.id);
    this.session = await this.#host.open(this.session.id);
  }

  /** Gives the engine the last turn's commit once more. False for an engine of the older contract, which has none. */
  async commitAgain(): Promise<boolean> {
    const { runner } = this.session;
    const recorded = await this.session.query("commit", { rootId: this.#lastId });
    if (!recorded || !commitsTurns(runner.plugins.engine)) return false;
    await this.session.enqueue("Commit again", (signal) =>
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
    await runner.quiet(this.#signal);
    return true;
  }

  async #settle(submitted: Submitted, status: Expectations["status"]): Promise<void> {
    this.#lastId = submitted.spanId;
    const messages = await unmetExpectations(this.session, submitted, { status });
    const quiet = await this.session.runner.quiet(this.#signal);
    this.#signal.throwIfAborted();
    if (!quiet) messages.push("A plugin was still busy at the time limit");
    const place = { rootId: submitted.spanId, view: "step" } as const;
    this.failures.push(...messages.map((message) => ({ message, place })));
  }
}
