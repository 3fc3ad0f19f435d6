import { parentPort, type MessagePort, type Worker } from "node:worker_threads";
import {
  createMessageConnection,
  PortMessageReader,
  PortMessageWriter,
  ResponseError,
  type MessageConnection,
} from "vscode-jsonrpc/node";
import { fromErrorData, toErrorData, type ErrorData } from "./errors.ts";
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

export function remote<Api>(connection: MessageConnection): Remote<Api> {
  const call = async (method: string, args: unknown[]): Promise<unknown> => {
    try {
      return (await connection.sendRequest<{ value: unknown }>(method, { args })).value;
    } catch (error) {
      throw error instanceof ResponseError && error.code === THROWN ? fromErrorData(error.data as ErrorData) : error;
    }
  };
  return new Proxy({} as Remote<Api>, {
    get: (_target, method: string) => (method === "then" ? undefined : (...args: unknown[]) => call(method, args)),
  });
}

function connectPort(port: MessagePort | Worker): MessageConnection {
  return createMessageConnection(new PortMessageReader(port), new PortMessageWriter(port));
}

export interface WorkerHandle<Api> {
  api: Remote<Api>;
  stop(): Promise<void>;
}

export function connectWorker<Api>(worker: Worker): WorkerHandle<Api> {
  const connection = connectPort(worker);
  worker.on("exit", () => connection.dispose());
  connection.listen();
  return { api: remote<Api>(connection), stop: async () => void (await worker.terminate()) };
}

/** The worker's side of `connectWorker`. */
export function serveParent(api: object): void {
  if (!parentPort) throw new Error("This module only runs as a worker");
  // The window and a running turn go first. Other systems would slow the whole process.
  if (process.platform === "linux") lowerPriority(0);
  const connection = connectPort(parentPort);
  serve(connection, api);
  connection.listen();
}
