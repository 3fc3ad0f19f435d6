import type { Match } from "../analysis/views/search.ts";
import type { SessionManager } from "../runtime/session/manager.ts";
import type { SessionListing } from "../runtime/store/store.ts";

const MAX_MATCHES = 200;

type Searched = Pick<SessionListing, "id" | "title" | "disposable">;

export interface SearchResults {
  matches: (Match & { sessionId: string; title: string })[];
  /** There are more than these. */
  capped: boolean;
  /** The titles of the sessions that could not be read. */
  unreadable: string[];
}

/** Searches the open file, and then the sessions, the newest first. */
export async function searchSessions(host: SessionManager, text: string, file?: Searched): Promise<SearchResults> {
  const matches: SearchResults["matches"] = [];
  const unreadable: string[] = [];
  for (const { id: sessionId, title, disposable } of [...(file ? [file] : []), ...host.list()]) {
    if (disposable || matches.length > MAX_MATCHES) continue;
    try {
      const found = await host.query(sessionId, "search", { text, limit: MAX_MATCHES + 1 - matches.length });
      matches.push(...found.map((match) => ({ ...match, sessionId, title })));
    } catch {
      unreadable.push(title);
    }
  }
  return { matches: matches.slice(0, MAX_MATCHES), capped: matches.length > MAX_MATCHES, unreadable };
}
