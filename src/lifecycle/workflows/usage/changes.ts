import { addCall, noTotals, worthOf, type Totals } from "../../domain/totals.ts";
import type { ConfigChange } from "../../formats/openclaw/config-changes.ts";
import { firstWhere } from "../../support/basics.ts";
import { mask } from "../../support/secrets.ts";
import type { BilledSession } from "../scan/billed.ts";
import type { Line } from "../scan/packed-calls.ts";
import type { Bill, Scope } from "./bill.ts";
import { nameOf } from "./rows.ts";

const NAMED_KEYS = 3;

/** All that was spent between one change and the next, over the chat's turns in that time. */
export interface Rate {
  turns: number;
  costPerTurn: number | null;
  inputTokensPerTurn: number | null;
}

export interface Change {
  at: number;
  of: "engine" | "model" | "config";
  description: string;
  before: Rate;
  after: Rate;
}

const NO_TURNS: Rate = { turns: 0, costPerTurn: null, inputTokensPerTurn: null };

type Mark = Omit<Change, "before" | "after">;

function markOf({ at, keys }: ConfigChange): Mark {
  const has = (pattern: RegExp): boolean => keys.some((key) => pattern.test(key));
  const of = has(/^plugins\.slots(?:\.contextEngine)?$/)
    ? "engine"
    : has(/^agents\..*\.model(?:\.|$)/)
      ? "model"
      : "config";
  const named = [
    ...keys.slice(0, NAMED_KEYS),
    ...(keys.length > NAMED_KEYS ? [`${keys.length - NAMED_KEYS} more`] : []),
  ];
  const what = of === "config" ? "The config changed" : `The config's ${of} changed`;
  return { at, of, description: mask(named.length > 0 ? `${what}: ${named.join(", ")}` : what) };
}

/** Cuts time at some marks, and adds up each stretch. */
class Stretches {
  readonly #marks: Mark[];
  readonly #stretches: { totals: Totals; turns: number }[];

  constructor(marks: Mark[]) {
    this.#marks = marks.toSorted((a, b) => a.at - b.at);
    this.#stretches = Array.from({ length: marks.length + 1 }, () => ({ totals: noTotals(), turns: 0 }));
  }

  /** Of one session. */
  add(lines: Line[]): void {
    const turns = new Set<number | undefined>([undefined]);
    for (const line of lines) {
      const stretch = this.#stretches[firstWhere(this.#marks.length, (at) => (this.#marks[at]?.at ?? 0) > line.at)];
      if (!stretch) continue;
      addCall(stretch.totals, line);
      if (line.kind === "chat" && !turns.has(line.turn) && turns.add(line.turn)) stretch.turns += 1;
    }
  }

  /** Changes with no turn between them have the same rates around them. One that no turn came before has nothing to show. */
  get changes(): Change[] {
    const rates = this.#stretches.map(({ totals, turns }): Rate => ({
      turns,
      costPerTurn: turns > 0 && totals.unpriced === 0 ? worthOf(totals) / turns : null,
      inputTokensPerTurn: turns > 0 ? Math.round(totals.inputTokens / turns) : null,
    }));
    const used = rates.flatMap(({ turns }, at) => (turns > 0 ? at : []));
    return this.#marks.flatMap((mark, at) => {
      const next = firstWhere(used.length, (each) => (used[each] ?? 0) > at);
      const [before, after = NO_TURNS] = [rates[used[next - 1] ?? -1], rates[used[next] ?? -1]];
      return before ? { ...mark, before, after } : [];
    });
  }
}

const switchesOf = (session: BilledSession): Mark[] =>
  session.switches.map(({ at, of, from, to }) => ({
    at,
    of,
    description: `${nameOf(session)} went from the ${of} ${from} to ${to}`,
  }));

/** A change of the config is measured over its gateway, and a session's own over that session. The oldest comes first. */
export function changesIn(bill: Bill, scope: Scope, ofConfigs: Map<string, ConfigChange[]>): Change[] {
  const { since = -Infinity, until = Infinity, agents } = scope;
  const gateways = new Map([...ofConfigs].map(([stateDir, all]) => [stateDir, new Stretches(all.map(markOf))]));
  const changes: Change[] = [];
  for (const [session, lines] of bill.within({ agents })) {
    const own = session.switches.length > 0 ? new Stretches(switchesOf(session)) : undefined;
    for (const stretches of [own, gateways.get(session.stateDir ?? "")]) stretches?.add(lines);
    changes.push(...(own?.changes ?? []));
  }
  for (const gateway of gateways.values()) changes.push(...gateway.changes);
  return changes.filter(({ at }) => at >= since && at < until).toSorted((a, b) => a.at - b.at);
}
