import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import type { QueryArgs, QueryResult } from "../lifecycle/analysis/queries.ts";
import type { Reply } from "../preload/bridge.ts";
import type { WindowQuery } from "../preload/calls/analysis.ts";
import type { Method, Request, Response } from "../preload/contract.ts";
import { ONCE, queryOf, type Answer } from "./query-client.ts";

export type Loaded<T> =
  | { state: "loading"; data?: undefined }
  | { state: "failed"; data?: undefined; error: string }
  | { state: "ready"; data: T; isPrevious: boolean };

interface Options {
  /** Shows the answer to the request before while this one loads. Only for another page or filter of the same thing. */
  keepPrevious?: boolean;
}

const replyIn = <T>({ reply }: Answer<T>): Reply<T> => reply;

/** Asks the main process, and again whenever `subject` changes: a conversation's id, or `APPLICATION`. */
export function useLive<M extends Method>(
  subject: string,
  method: M,
  request: Request<M>,
  { keepPrevious }: Options = {},
): Loaded<Response<M>> {
  const { data: reply, isPlaceholderData: isPrevious } = useQuery({
    ...queryOf(subject, method, request),
    select: replyIn<Response<M>>,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
  if (!reply) return { state: "loading" };
  return "error" in reply ? { state: "failed", error: reply.error } : { state: "ready", data: reply.value, isPrevious };
}

/** For a call that is slow or has effects. Its subject is the component itself, which no notice names. */
export function useOnce<M extends Method>(method: M, request: Request<M>, options?: Options): Loaded<Response<M>> {
  return useLive(ONCE + useId(), method, request, options);
}

/** One of the library's views of a session or a file, kept up to date unless it is asked for `once`. */
export function useConversation<Name extends WindowQuery>(
  sessionId: string,
  name: Name,
  args: QueryArgs<Name>,
  { once, ...options }: Options & { once?: boolean } = {},
): Loaded<QueryResult<Name>> {
  const componentId = useId();
  const request = { sessionId, name, args };
  return useLive(once ? ONCE + componentId : sessionId, "query", request, options) as Loaded<QueryResult<Name>>;
}
