import type { Readable } from "../index/status.ts";
import type { Candidate } from "./candidate.ts";

export interface FileFormat {
  /** What `inspect --json` prints. */
  id: string;
  name: string;
  /** What `read` makes of it: the lines of an OpenClaw session or of a Codex rollout, or a recording's database. */
  holds: "session" | "rollout" | "recording";
  /** Undefined for a file of another format. `session` chooses among several in one file. */
  read(file: Candidate, session?: string): Promise<Readable | undefined> | Readable | undefined;
}
