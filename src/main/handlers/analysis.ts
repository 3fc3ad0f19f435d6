import type { QueryArgs } from "../../lifecycle/analysis/queries.ts";
import { parseInput } from "../../lifecycle/support/validation.ts";
import { searchSessions } from "../../lifecycle/workflows/search.ts";
import { windowQueries, type analysisRequests, type WindowQuery } from "../../preload/calls/analysis.ts";
import type { Handlers } from "../../preload/contract.ts";
import type { Desk } from "../desk.ts";

export function analysisHandlers({ host, shelf }: Desk): Handlers<typeof analysisRequests> {
  return {
    query: ({ sessionId, name, args }) =>
      host.query(sessionId, name, parseInput<unknown>(windowQueries[name], args, name) as QueryArgs<WindowQuery>),
    setPins: ({ sessionId, pins }) => host.setPins(sessionId, pins),
    search: ({ text }) => searchSessions(host, text, shelf.file),
  };
}
