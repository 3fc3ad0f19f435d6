import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../../support/errors.ts";
import { namesIn } from "../../support/files.ts";
import type { Snapshots } from "../index/snapshots.ts";
import { isStateFolder } from "../openclaw/state-paths.ts";
import { LiveStore } from "./live-store.ts";
import { SessionFiles } from "./session-files.ts";
import type { ListedSession, Transcripts } from "./transcripts.ts";

const STORE = "openclaw-agent.sqlite";
const ROLLOUT = /rollout-[^\\/]*([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.jsonl(?:\.zst)?$/i;

export function requireStateFolder(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`${path}: no such folder`);
  if (!stats.isDirectory() || !isStateFolder(path))
    throw new InputError(`${path} is not an OpenClaw state folder, which has openclaw.json or a folder named agents`);
}

/** An OpenClaw's agents, sessions and rollouts as they are now. It is only read. */
export class StateFolder {
  readonly dir: string;
  /** Why a store could not be listed the last time. Its sessions stay as they were. */
  problems: string[] = [];
  readonly #snapshots: Snapshots;
  /** By path. */
  readonly #places = new Map<string, { transcripts: Transcripts; sessions: ListedSession[] }>();
  /** By agent. */
  readonly #rollouts = new Map<string, { listedAt: number; paths: Map<string, string> }>();
  #sessions: ListedSession[] = [];

  constructor(dir: string, snapshots: Snapshots) {
    requireStateFolder(dir);
    this.dir = dir;
    this.#snapshots = snapshots;
  }

  /** What `sessions` last gave. */
  get listed(): ListedSession[] {
    return this.#sessions;
  }

  /** The most recently active first. It is the same list for as long as nothing changes. */
  async sessions(): Promise<ListedSession[]> {
    const [gone, problems] = [new Set(this.#places.keys()), [] as string[]];
    let hasChanged = false;
    for (const [path, open] of this.#placesNow()) {
      const place = this.#places.get(path) ?? { transcripts: open(), sessions: [] };
      this.#places.set(path, place);
      gone.delete(path);
      const sessions = await place.transcripts.list().catch((error: unknown) => void problems.push(messageOf(error)));
      hasChanged ||= sessions !== undefined && sessions !== place.sessions;
      place.sessions = sessions ?? place.sessions;
    }
    for (const path of gone) this.#places.delete(path);
    this.problems = problems;
    if (!hasChanged && gone.size === 0) return this.#sessions;

    // A session that was moved into the store may have left its file behind.
    const all = [...this.#places.values()].flatMap(({ sessions }) => sessions);
    const places = Map.groupBy(all, ({ agent, id }) => `${agent} ${id}`);
    const distinct = [...places.values()].flatMap(
      (copies) => copies.find(({ keptIn }) => keptIn instanceof LiveStore) ?? copies,
    );
    return (this.#sessions = distinct.toSorted((a, b) => b.updatedAt - a.updatedAt));
  }

  /** Codex begins a rollout before a transcript can name its thread, so one listing after that is enough. */
  rolloutOf({ agent, seenAt }: ListedSession, threadId: string): string | undefined {
    const known = this.#rollouts.get(agent);
    const path = known?.paths.get(threadId);
    if (path ? existsSync(path) : known && known.listedAt > seenAt) return path;

    const [listedAt, paths] = [Date.now(), new Map<string, string>()];
    for (const name of ["archived_sessions", "sessions"]) {
      const dir = join(this.dir, "agents", agent, "agent", "codex-home", name);
      for (const file of existsSync(dir) ? readdirSync(dir, { recursive: true, encoding: "utf8" }) : []) {
        const [, id] = ROLLOUT.exec(file) ?? [];
        if (id) paths.set(id, join(dir, file));
      }
    }
    this.#rollouts.set(agent, { listedAt, paths });
    return paths.get(threadId);
  }

  *#placesNow(): Generator<[path: string, open: () => Transcripts]> {
    for (const agent of namesIn(join(this.dir, "agents"))) {
      const home = join(this.dir, "agents", agent);
      const [store, files] = [join(home, "agent", STORE), join(home, "sessions")];
      if (existsSync(store)) yield [store, () => new LiveStore(store, agent, this.#snapshots)];
      if (existsSync(files)) yield [files, () => new SessionFiles(files, agent)];
    }
  }
}
