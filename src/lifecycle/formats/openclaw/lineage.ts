import { basename, dirname, join } from "node:path";
import { namesIn, whileUnchanged } from "../../support/files.ts";
import type { FileRequest, FileStatus } from "../index/status.ts";

/** How OpenClaw renames a session's file when its key is reset. The time has dashes for its colons. */
const RESET_ARCHIVE = /\.jsonl\.reset\.(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-([\d.]+Z)/;
/** A file does not name its key. But the message that causes a reset is the first of the next session. */
const HANDOVER_MS = 60_000;

/** The session that a key had before the one that began at `startedAt`. */
export function predecessorOf({ path, session, sessions }: FileStatus, startedAt: number): FileRequest | undefined {
  if (sessions) {
    const at = sessions.findIndex(({ id }) => id === session);
    const earlier = sessions.slice(at + 1).find(({ key }) => key !== "" && key === sessions[at]?.key);
    return earlier && { path, session: earlier.id };
  }
  const archive = archiveBefore(path, startedAt);
  return archive === undefined ? undefined : { path: archive };
}

/** Each of a folder's thousands of sessions may ask. */
const archivesIn = whileUnchanged((dir) =>
  namesIn(dir)
    .map((name) => ({ name, resetAt: Date.parse(RESET_ARCHIVE.exec(name)?.slice(1).join(":") ?? "") }))
    .filter(({ resetAt }) => resetAt > 0),
);

export function archiveBefore(path: string, startedAt: number): string | undefined {
  const [archive, rival] = archivesIn(dirname(path)).filter(
    ({ name, resetAt }) => resetAt <= startedAt && startedAt - resetAt < HANDOVER_MS && name !== basename(path),
  );
  return archive && !rival ? join(dirname(path), archive.name) : undefined;
}
