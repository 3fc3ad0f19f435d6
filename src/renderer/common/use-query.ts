import { startTransition, useEffect, useState } from "react";
import type { QueryArgs, QueryResult } from "../../lifecycle/analysis/queries.ts";
import type { WindowQuery } from "../../preload/calls/analysis.ts";
import type { Method, Request, Response } from "../../preload/contract.ts";
import { coalesced } from "../api.ts";
import { askedAhead, load, type Loaded } from "../loading.ts";
import { useStore } from "../store.ts";

export const dataOf = <T>(loaded: Loaded<T>): T | undefined => (loaded.state === "ready" ? loaded.data : undefined);

/** Asks the main process, and again on each change unless `once`. The last answer stays up until the next arrives. */
export function useCall<M extends Method>(method: M, request: Request<M>, { once = false } = {}): Loaded<Response<M>> {
  const json = JSON.stringify([method, request]);
  const [loaded, setLoaded] = useState((askedAhead.get(json) ?? { state: "loading" }) as Loaded<Response<M>>);

  useEffect(() => {
    askedAhead.clear();
    let wanted = true;
    let lastAnswer: string | undefined;
    const [, asked] = JSON.parse(json) as [M, Request<M> | null];
    const ask = coalesced(async () => {
      const next = await load(method, (asked ?? undefined) as Request<M>);
      const answer = JSON.stringify(next);
      if (wanted && answer !== lastAnswer) startTransition(() => setLoaded(next));
      lastAnswer = answer;
    });
    ask();
    const unsubscribe = useStore.subscribe(({ revision }, previous) => {
      if (!once && revision !== previous.revision) ask();
    });
    return () => {
      wanted = false;
      unsubscribe();
    };
  }, [method, json, once]);
  return loaded;
}

export function useQuery<Name extends WindowQuery>(
  sessionId: string,
  name: Name,
  args: QueryArgs<Name>,
): Loaded<QueryResult<Name>> {
  return useCall("query", { sessionId, name, args }) as Loaded<QueryResult<Name>>;
}
