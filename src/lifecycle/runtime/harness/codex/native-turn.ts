import type { TurnStatus } from "../../../domain/turn/outcome.ts";
import { TIMED_OUT, whenAborted, within } from "../../../support/async.ts";
import { messageOf } from "../../../support/errors.ts";
import type { ModelFailure } from "../model-failure.ts";
import type { ThreadListener } from "./connection.ts";
import { failureOf } from "./failures.ts";
import type { v2 } from "./generated/index.ts";
import type { Lease } from "./pool.ts";

export interface NativeTurnEnd {
  status: TurnStatus;
  turnId?: string;
  error?: string;
  /** Codex never confirmed the interrupt, so the connection was retired with the turn perhaps still running. */
  unconfirmed?: boolean;
}

/** `failure` is what Codex itself ended the turn with. */
type Ending = NativeTurnEnd & { failure?: ModelFailure };

export interface NativeTurn extends ThreadListener {
  threadId: string;
  /** Sends the request that begins the turn. */
  start(): Promise<unknown>;
  signal: AbortSignal;
  graceMs: number;
}

/**
 * Runs a Codex turn, ordinary or compacting, and returns only when the thread is free again: the turn has ended,
 * Codex has confirmed an interrupt, or the connection is gone.
 */
export async function runNativeTurn(lease: Lease, turn: NativeTurn): Promise<Ending> {
  const { threadId, signal, graceMs } = turn;
  if (signal.aborted) return { status: "interrupted" };
  const started = Promise.withResolvers<string>();
  const ended = Promise.withResolvers<Ending>();
  let turnId: string | undefined;

  using _listening = lease.connection.listen(threadId, {
    onRequest: turn.onRequest?.bind(turn),
    onNotification(notification) {
      // `thread/compact/start` answers without a turn id, so this is the only place to learn it.
      if (notification.method === "turn/started") started.resolve((turnId = notification.params.turn.id));
      if (turnId === undefined) return;
      turn.onNotification(notification);
      if (notification.method === "turn/completed" && notification.params.turn.id === turnId) {
        ended.resolve(endOf(notification.params.turn));
      }
    },
  });
  const fail = (error: unknown): void => ended.resolve({ status: "failed", turnId, error: messageOf(error) });
  using _watching = lease.connection.onClose(fail);
  turn.start().catch(fail);

  const end = await Promise.race([ended.promise, whenAborted(signal)]);
  if (end) return end;

  const interrupted = started.promise
    .then((id) => lease.call("turn/interrupt", { threadId, turnId: id }))
    .then(
      (): NativeTurnEnd => ({ status: "interrupted", turnId }),
      () => ended.promise,
    );
  const confirmed = await within(graceMs, Promise.race([ended.promise, interrupted]));
  if (confirmed !== TIMED_OUT) return confirmed;

  const error = `Codex did not confirm an interrupt within ${graceMs / 1000} s, so the connection was retired`;
  await lease.connection.close(error, "now");
  return { status: "failed", turnId, error, unconfirmed: true };
}

function endOf({ id, status, error }: v2.Turn): Ending {
  if (status === "completed" || status === "interrupted") return { status, turnId: id };
  return { status: "failed", turnId: id, failure: failureOf(error) };
}
