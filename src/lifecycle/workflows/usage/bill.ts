import type { BilledSession } from "../scan/billed.ts";
import { unpacked, type Line } from "../scan/packed-calls.ts";

export interface Scope {
  /** In epoch milliseconds. */
  since?: number;
  until?: number;
  agents?: string[];
}

/** A key's sessions can repeat each other, as after a rewind, and so can a session and its archive. */
const areRelated = (a: BilledSession, b: BilledSession): boolean =>
  a.session === b.session || (a.key !== undefined && a.key === b.key && a.stateDir === b.stateDir);

/** What a copy repeats belongs to the original. A session with a key comes before its archive, which has lost that. */
const originalFirst = (a: BilledSession, b: BilledSession): number =>
  Number(a.isFork ?? false) - Number(b.isFork ?? false) ||
  Number(a.key === undefined) - Number(b.key === undefined) ||
  (a.session + a.path < b.session + b.path ? -1 : 1);

/** The ledgers of many sessions, with each call once. */
export class Bill {
  readonly sessions: BilledSession[];
  /** Without those that an earlier session has. */
  readonly #linesOf = new Map<BilledSession, () => Line[]>();

  constructor(sessions: BilledSession[]) {
    this.sessions = sessions.toSorted(originalFirst);
    const owners = new Map<number, BilledSession>();
    for (const session of this.sessions) {
      const [all, copies] = [unpacked(session.calls), new Set<number>()];
      for (const { id, mayBeCopy } of all()) {
        const owner = owners.get(id);
        if (!owner) owners.set(id, session);
        else if (owner !== session && (mayBeCopy || areRelated(owner, session))) copies.add(id);
      }
      this.#linesOf.set(session, copies.size === 0 ? all : () => all().filter(({ id }) => !copies.has(id)));
    }
  }

  /** Each session that has calls in scope, with those. */
  *within({ since = -Infinity, until = Infinity, agents = [] }: Scope): Generator<[BilledSession, Line[]]> {
    for (const [session, all] of this.#linesOf) {
      if (agents.length > 0 && !agents.includes(session.agent ?? "")) continue;
      const lines = all().filter(({ at }) => at >= since && at < until);
      if (lines.length > 0) yield [session, lines];
    }
  }
}
