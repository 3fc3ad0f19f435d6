import type { QueryArgs } from "../../lifecycle/analysis/queries.ts";
import type { Application } from "../../lifecycle/app/application.ts";
import { parseInput } from "../../lifecycle/support/validation.ts";
import { searchSessions } from "../../lifecycle/workflows/search.ts";
import { windowQueries, type analysisRequests, type WindowQuery } from "../../preload/calls/analysis.ts";
import type { Handlers } from "../../preload/contract.ts";

export function analysisHandlers({ manager, viewedFile }: Application): Handlers<typeof analysisRequests> {
  return {
    query: ({ sessionId, name, args }) =>
      manager.query(sessionId, name, parseInput<unknown>(windowQueries[name], args, name) as QueryArgs<WindowQuery>),
    setPins: ({ sessionId, pins }) => manager.setPins(sessionId, pins),
    search: ({ text }) => searchSessions(manager, text, viewedFile.file),
  };
}
