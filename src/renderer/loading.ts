import type { Method, Request, Response } from "../preload/contract.ts";
import { call, messageOf } from "./api.ts";

export type Loaded<T> = { state: "loading" } | { state: "failed"; error: string } | { state: "ready"; data: T };

export function load<M extends Method>(method: M, request: Request<M>): Promise<Loaded<Response<M>>> {
  return call(method, request).then(
    (data) => ({ state: "ready", data }),
    (error: unknown) => ({ state: "failed", error: messageOf(error) }),
  );
}

/** By the call, as JSON. */
export const askedAhead = new Map<string, Loaded<unknown>>();

/** The component that makes this call next starts with the answer, which spares drawing it twice. */
export async function askAhead<M extends Method>(method: M, request: Request<M>): Promise<void> {
  askedAhead.set(JSON.stringify([method, request]), await load(method, request));
}
