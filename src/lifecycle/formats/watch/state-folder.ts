import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../../support/errors.ts";
import { stampOf } from "../../support/files.ts";
import { RolloutFinder } from "../codex/rollout-finder.ts";
import type { Snapshots } from "../index/snapshots.ts";
import { agentsIn, configFileOf, isStateFolder, type AgentPlaces } from "../openclaw/state-paths.ts";
import { LiveStore } from "./live-store.ts";
import { SessionFiles } from "./session-files.ts";
import type { ListedSession, Transcripts } from "./transcripts.ts";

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
  #agents = { stamp: "", all: [] as (AgentPlaces & { rollouts: RolloutFinder })[] };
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

  rolloutsOf({ agent, seenAt }: ListedSession, threadId: string): string[] {
    return this.#agents.all.find((each) => each.agent === agent)?.rollouts.of(threadId, seenAt) ?? [];
  }

  *#placesNow(): Generator<[path: string, open: () => Transcripts]> {
    const stamp = [join(this.dir, "agents"), configFileOf(this.dir)].map(stampOf).join();
    if (stamp !== this.#agents.stamp) {
      const all = agentsIn(this.dir).map((places) => ({ ...places, rollouts: new RolloutFinder(places.codexHomes) }));
      this.#agents = { stamp, all };
    }
    for (const { agent, stores, sessionDirs } of this.#agents.all) {
      for (const path of stores) if (existsSync(path)) yield [path, () => new LiveStore(path, agent, this.#snapshots)];
      for (const path of sessionDirs) if (existsSync(path)) yield [path, () => new SessionFiles(path, agent)];
    }
  }
}
