import type { QueryArgs } from "../lifecycle/analysis/queries.ts";
import { Page } from "../lifecycle/app/page.ts";
import { parseInput } from "../lifecycle/support/validation.ts";
import { searchSessions } from "../lifecycle/workflows/search.ts";
import { windowQueries, type analysisRequests, type WindowQuery } from "../preload/calls/analysis.ts";
import type { Handlers } from "../preload/contract.ts";

export function analysisHandlers({
  app: { manager, preferences },
  viewedFile,
}: Page): Handlers<typeof analysisRequests> {
  let searching: AbortController | undefined;
  return {
    query: ({ sessionId, name, args }) =>
      manager.query(sessionId, name, parseInput<unknown>(windowQueries[name], args, name) as QueryArgs<WindowQuery>),
    setPins: ({ sessionId, pins }) => manager.setPins(sessionId, pins),
    search({ text }) {
      searching?.abort();
      searching = new AbortController();
      const { id, path } = viewedFile.file ?? {};
      const files = preferences.values.recentFiles.map((file) => (file.path === path ? { ...file, id } : file));
      return searchSessions(manager, text, { files, signal: searching.signal });
    },
  };
}
