import type { Bridge, Reply } from "../preload/bridge.ts";
import type { Method, Request, Response } from "../preload/contract.ts";

declare global {
  interface Window {
    turnscope: Bridge;
  }
}

export async function replyTo<M extends Method>(method: M, request: Request<M>): Promise<Reply<Response<M>>> {
  return JSON.parse(await window.turnscope.call(method, request)) as Reply<Response<M>>;
}

export async function call<M extends Method>(method: M, request: Request<M>): Promise<Response<M>> {
  const reply = await replyTo(method, request);
  if ("error" in reply) throw new Error(reply.error);
  return reply.value;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Undefined when the user cancels. */
export const choosePath = async (request: Request<"choosePaths">): Promise<string | undefined> =>
  (await call("choosePaths", request))[0];

export const choosePlugin = (): Promise<string | undefined> =>
  choosePath({ title: "Choose a plugin's folder", of: "folder" });

export const isServed = location.protocol !== "file:" && !import.meta.env.DEV;
