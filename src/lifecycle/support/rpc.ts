import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { parentPort, Worker, type MessagePort } from "node:worker_threads";
import {
  createMessageConnection,
  PortMessageReader,
  PortMessageWriter,
  ResponseError,
  type MessageConnection,
} from "vscode-jsonrpc/node";
import { compileCacheEnv } from "./compile-cache.ts";
import { fromErrorData, toErrorData, type ErrorData } from "./errors.ts";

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

/** The path of a module beside `from`. The build puts its entries where this finds them too. */
export function siblingModule(from: string, name: string): string {
  return fileURLToPath(new URL(name + extname(from), from));
}

function connectPort(port: MessagePort | Worker): MessageConnection {
  return createMessageConnection(new PortMessageReader(port), new PortMessageWriter(port));
}

export interface WorkerHandle<Api> {
  api: Remote<Api>;
  stop(): Promise<void>;
}

export function startWorker<Api>(file: string): WorkerHandle<Api> {
  const env = { ...process.env, ...compileCacheEnv() };
  const worker = new Worker(file, { env, execArgv: ["--disable-warning=ExperimentalWarning"] });
  const connection = connectPort(worker);
  worker.on("error", (error) => console.error(error));
  worker.on("exit", () => connection.dispose());
  connection.listen();
  return { api: remote<Api>(connection), stop: async () => void (await worker.terminate()) };
}

/** The worker's side of `startWorker`. */
export function serveParent(api: object): void {
  if (!parentPort) throw new Error("This module only runs as a worker");
  const connection = connectPort(parentPort);
  serve(connection, api);
  connection.listen();
}
