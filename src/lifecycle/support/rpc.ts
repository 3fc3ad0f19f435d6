import { parentPort, type Worker } from "node:worker_threads";
import { ResponseError, type MessageConnection } from "vscode-jsonrpc/node";
import { portChannel } from "./channel.ts";
import { fromErrorData, messageOf, toErrorData, type ErrorData } from "./errors.ts";
import { lowerPriority } from "./spawn.ts";

/** An object's methods as they look from another thread or process. */
export type Remote<Api> = {
  [Name in keyof Api]: Api[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

const THROWN = 1;

export function serve(connection: MessageConnection, api: object): void {
  const methods = api as Record<string, (...args: unknown[]) => unknown>;
  connection.onRequest(async (method, params) => {
    try {
      // The wrapper keeps `undefined` from arriving as `null`.
      return { value: await methods[method]?.(...(params as { args: unknown[] }).args) };
    } catch (error) {
      return new ResponseError(THROWN, "The call threw", toErrorData(error));
    }
  });
}

type Call = (method: string, args: unknown[]) => Promise<unknown>;

async function callOver(connection: MessageConnection, method: string, args: unknown[]): Promise<unknown> {
  try {
    return (await connection.sendRequest<{ value: unknown }>(method, { args })).value;
  } catch (error) {
    throw error instanceof ResponseError && error.code === THROWN ? fromErrorData(error.data as ErrorData) : error;
  }
}

export const remoteOf = <Api>(call: Call): Remote<Api> =>
  new Proxy({} as Remote<Api>, {
    get: (_target, method: string) => (method === "then" ? undefined : (...args: unknown[]) => call(method, args)),
  });

export const remote = <Api>(connection: MessageConnection): Remote<Api> =>
  remoteOf((method, args) => callOver(connection, method, args));

export class WorkerEndedError extends Error {}

export interface WorkerHandle<Api> {
  api: Remote<Api>;
  call: Call;
  hasEnded(): boolean;
  /** Frees what the channel keeps. */
  forget(): void;
  stop(): Promise<void>;
}

export function connectWorker<Api>(worker: Worker): WorkerHandle<Api> {
  const { connection, forget } = portChannel(worker);
  // A front end starts a worker early, and it may be gone by now.
  let hasEnded = worker.threadId < 0;
  let cause = "";
  worker.on("error", (error) => (cause = `: ${messageOf(error)}`));
  worker.on("exit", () => ((hasEnded = true), connection.dispose()));
  connection.listen();
  const call: Call = (method, args) =>
    callOver(connection, method, args).catch((error: unknown) => {
      throw hasEnded ? new WorkerEndedError(`A worker thread ended before it had answered${cause}`) : error;
    });
  return {
    api: remoteOf(call),
    call,
    hasEnded: () => hasEnded,
    forget,
    stop: async () => void (await worker.terminate()),
  };
}

/** The worker's side of `connectWorker`. */
export function serveParent(api: object): void {
  if (!parentPort) throw new Error("This module only runs as a worker");
  // The window and a running turn go first. Other systems would slow the whole process.
  if (process.platform === "linux") lowerPriority(0);
  const { connection } = portChannel(parentPort);
  serve(connection, api);
  connection.listen();
}
