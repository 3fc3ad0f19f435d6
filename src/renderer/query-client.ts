import { QueryCache, QueryClient, type QueryFilters, type QueryKey } from "@tanstack/react-query";
import type { ChangeNotice } from "../lifecycle/app/state.ts";
import type { Reply } from "../preload/bridge.ts";
import type { Method, Request, Response } from "../preload/contract.ts";
import { messageOf, replyTo } from "./api.ts";

/** The subject of whatever is about no one conversation. */
export const APPLICATION = "";

/** Begins a subject that no notice names. */
export const ONCE = "once ";
const isOnce = (subject: unknown): boolean => String(subject).startsWith(ONCE);

export interface Answer<T> {
  /** That of its subject when it was asked for. */
  revision: number;
  /** An error is data too. As a query's own error, it would flicker away each time the query is asked again. */
  reply: Reply<T>;
}

const revisions = new Map<unknown, number>();
/** How often notices may have been missed. Each time counts as a change of everything. */
let gaps = 0;
const revisionOf = (subject: unknown): number => (revisions.get(subject) ?? 0) + (isOnce(subject) ? 0 : gaps);

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onSuccess(answer, { queryKey }) {
      if ((answer as Answer<unknown>).revision < revisionOf(queryKey[0])) askAgain({ queryKey, exact: true });
    },
  }),
  // Only a notice makes an answer stale, and one that nothing shows may be megabytes. The main process needs no network.
  defaultOptions: { queries: { staleTime: Infinity, gcTime: 0, networkMode: "always" } },
});

/** A call cannot be taken back, so one that is on its way is left to end. However many changes it missed cost one more. */
function askAgain(which: QueryFilters): void {
  void queryClient.invalidateQueries(which, { cancelRefetch: false });
}

export function noteChange({ conversation, revision }: ChangeNotice): void {
  revisions.set(conversation, revision);
  askAgain({ queryKey: [conversation] });
}

/** Asks again for the application's state, and for all else that is about no one conversation. */
export function refresh(): void {
  noteChange({ conversation: APPLICATION, revision: revisionOf(APPLICATION) + 1 });
}

/** For when notices may have been missed. What was asked for only once is left as it is. */
export function refreshAll(): void {
  gaps += 1;
  askAgain({ predicate: ({ queryKey }) => !isOnce(queryKey[0]) });
}

/** A call as a query, which is asked again when its `subject` changes. */
export function queryOf<M extends Method>(
  subject: string,
  method: M,
  request: Request<M>,
): { queryKey: QueryKey; queryFn(): Promise<Answer<Response<M>>> } {
  return {
    queryKey: [subject, method, request],
    queryFn: async () => ({
      revision: revisionOf(subject),
      reply: await replyTo(method, request).catch((error: unknown) => ({ error: messageOf(error) })),
    }),
  };
}
