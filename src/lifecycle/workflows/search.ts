import type { Match } from "../analysis/views/search.ts";
import type { FileRequest } from "../formats/index/status.ts";
import type { SessionManager } from "../runtime/session/manager.ts";

const MAX_MATCHES = 200;

/** A stored session or a file. A file has an id only while it is open. */
type Searched = { title: string } & (
  | { sessionId: string; file?: FileRequest }
  | { sessionId?: undefined; file: FileRequest }
);

export interface SearchResults {
  matches: (Match & Searched)[];
  /** There are more than these. */
  capped: boolean;
  /** The titles of the sessions and files that could not be read. */
  unreadable: string[];
}

interface Options {
  files?: (FileRequest & { title: string; id?: string })[];
  signal?: AbortSignal;
}

async function matchesIn(
  manager: SessionManager,
  searched: Searched,
  args: { text: string; limit: number },
): Promise<SearchResults["matches"]> {
  const { sessionId, file } = searched;
  // A store that is open has only one of its sessions at hand.
  if (file && (sessionId === undefined || manager.files.get(sessionId)?.sessions)) {
    return (await manager.files.search(file, args)).map(({ session, title, ...match }) =>
      session === undefined ? { ...match, ...searched } : { ...match, title, file: { path: file.path, session } },
    );
  }
  return (await manager.query(sessionId ?? "", "search", args)).map((match) => ({ ...match, ...searched }));
}

/** Searches the open file, then the sessions, the newest first, and last the files that have to be read for it. */
export async function searchSessions(
  manager: SessionManager,
  text: string,
  { files = [], signal }: Options = {},
): Promise<SearchResults> {
  const sessions = manager
    .list()
    .flatMap(({ id, title, disposable }): Searched[] => (disposable ? [] : [{ sessionId: id, title }]));
  // Each of a store's sessions can be among the files, and any one of them stands for all.
  const distinct = [...Map.groupBy(files, ({ path }) => path).values()].flatMap((alike) => alike.slice(0, 1));
  const { open = [], closed = [] } = Object.groupBy(
    distinct.map(({ id, title, ...file }): Searched => ({ sessionId: id, title, file })),
    ({ sessionId }) => (sessionId ? "open" : "closed"),
  );
  const matches: SearchResults["matches"] = [];
  const unreadable: string[] = [];
  for (const searched of [...open, ...sessions, ...closed]) {
    if (signal?.aborted || matches.length > MAX_MATCHES) break;
    const args = { text, limit: MAX_MATCHES + 1 - matches.length };
    try {
      matches.push(...(await matchesIn(manager, searched, args)));
    } catch {
      unreadable.push(searched.title);
    }
  }
  return { matches: matches.slice(0, MAX_MATCHES), capped: matches.length > MAX_MATCHES, unreadable };
}
