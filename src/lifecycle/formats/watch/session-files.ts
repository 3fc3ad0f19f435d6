import { statSync } from "node:fs";
import { join } from "node:path";
import { namesIn, stampOf } from "../../support/files.ts";
import type { LineFile } from "../index/line-file.ts";
import { SIDE_FILES } from "../openclaw/state-paths.ts";
import { surroundingsOfFile } from "../openclaw/surroundings.ts";
import type { CaughtUp, FollowedLines, ListedSession, Transcripts } from "./transcripts.ts";

/** An archive has more after that. */
const SESSION_FILE = /^([^.].*)\.jsonl$/;
/** Each listing looks at every file, so many files are listed less often. */
const PAUSE_MS_PER_FILE = 1;

/** An agent's sessions as JSONL files, as OpenClaw kept them before 2026.7.2. */
export class SessionFiles implements Transcripts {
  readonly #dir: string;
  readonly #agent: string;
  #sessions: ListedSession[] = [];
  #listedAt = 0;

  constructor(dir: string, agent: string) {
    this.#dir = dir;
    this.#agent = agent;
  }

  async list(): Promise<ListedSession[]> {
    const seenAt = Date.now();
    if (seenAt - this.#listedAt < this.#sessions.length * PAUSE_MS_PER_FILE) return this.#sessions;
    this.#listedAt = seenAt;
    const known = new Map(this.#sessions.map((session) => [session.id, session]));
    const sessions = namesIn(this.#dir).flatMap((name): ListedSession[] => {
      const [, id] = (!SIDE_FILES.test(name) && SESSION_FILE.exec(name)) || [];
      const stats = id && statSync(join(this.#dir, name), { throwIfNoEntry: false });
      if (!id || !stats || !stats.isFile()) return [];
      const [earlier, version] = [known.get(id), `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`];
      const about = { key: "", updatedAt: Math.floor(stats.mtimeMs), entryCount: 0, bytes: stats.size };
      return [
        earlier?.version === version ? earlier : { id, agent: this.#agent, version, seenAt, keptIn: this, ...about },
      ];
    });
    const isSame = sessions.length === known.size && sessions.every((each) => each === known.get(each.id));
    return isSame ? this.#sessions : (this.#sessions = sessions);
  }

  follow(sessionId: string): FollowedLines {
    const readable = join(this.#dir, `${sessionId}.jsonl`);
    let stamp = "";
    const catchUp = async (read?: LineFile): Promise<CaughtUp> => {
      const before = stamp;
      stamp = stampOf(readable);
      return !read || stamp === before || read.isStill(readable) ? {} : "rewritten";
    };
    return { readable, catchUp, around: surroundingsOfFile(readable, sessionId) };
  }
}
