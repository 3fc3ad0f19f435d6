import { FollowedFile } from "../../formats/followed-file.ts";
import type { FileRequest, FileStatus } from "../../formats/index/status.ts";
import { conversationOf } from "../conversation/conversation.ts";
import { search, type Match } from "../views/search.ts";

/** In a store, with the session that it is in. */
export type FileMatch = Match & Pick<FileStatus, "session" | "title">;

let searching: AbortController | undefined;

/** Reads a file for this one question: of a store, every session, beginning with the one named. The next search ends it. */
export async function searchFile(
  request: FileRequest,
  snapshotsDir: string,
  { text, limit }: { text: string; limit: number },
): Promise<FileMatch[]> {
  searching?.abort();
  const { signal } = (searching = new AbortController());
  const matches: FileMatch[] = [];
  async function searchIn(session: FileRequest): Promise<FileStatus> {
    await using followed = new FollowedFile(session, snapshotsDir, signal);
    const { source, status } = await followed.readAll();
    const found = search(conversationOf(source), { text, limit: limit - matches.length });
    matches.push(...found.map((match) => ({ ...match, session: status.session, title: status.title })));
    return status;
  }
  const { session: first, sessions = [] } = await searchIn(request);
  for (const { id } of sessions)
    if (id !== first && matches.length < limit) await searchIn({ path: request.path, session: id });
  return matches;
}
