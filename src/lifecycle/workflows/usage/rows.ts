import { addCall, dearestFirst, noTotals, type Totals } from "../../domain/totals.ts";
import type { FileRequest } from "../../formats/index/status.ts";
import { turnscopeSpool } from "../../formats/known/turnscope-spool.ts";
import { NO_SESSION } from "../../formats/spool/records.ts";
import { localDay } from "../../support/dates.ts";
import type { BilledSession } from "../scan/billed.ts";
import type { Line } from "../scan/packed-calls.ts";
import { fileOf } from "../scan/scanned.ts";
import type { Bill, Scope } from "./bill.ts";

export interface UsageRow extends Totals {
  key: string;
  /** Of a session or a turn: what it was about, and where the newest of its files is. */
  title?: string;
  file?: FileRequest;
  /** Of a turn. */
  turn?: number;
  rootId?: number;
  /** Of its last call. */
  at: number;
}

/** Each run of a cron job and each memory flush is a session of its own, under a key that goes on from this. */
export function nameOf({ key, session }: BilledSession): string {
  if (key === undefined) return session === NO_SESSION ? "no session" : session;
  return key.replace(/:run:.*|(?<=:internal-session-effects):.*/, "");
}

type KeyOf = (session: BilledSession, line: Line) => string;

const KEYS = {
  day: (_session, { at }) => localDay(at),
  agent: ({ agent = "no agent" }) => agent,
  session: nameOf,
  model: (_session, { model }) => model || "not named",
  kind: (_session, { kind }) => kind,
  turn: nameOf,
} satisfies Record<string, KeyOf>;
export type Grouping = keyof typeof KEYS;

/** Days in their order, and anything else with the dearest first. */
export function rowsOf(bill: Bill, scope: Scope, by: Grouping): UsageRow[] {
  const [rows, keyOf] = [new Map<string, UsageRow>(), KEYS[by] as KeyOf];
  const isOfSession = by === "session" || by === "turn";
  for (const [session, lines] of bill.within(scope)) {
    const isOpenable = isOfSession && session.format !== turnscopeSpool.id;
    const name = isOfSession ? nameOf(session) : undefined;
    for (const line of lines) {
      const { at, turn, rootId } = line;
      if (by === "turn" && turn === undefined) continue;
      const key = name ?? keyOf(session, line);
      const id =
        by === "turn" ? `${session.path} ${session.session} ${turn}` : isOfSession ? `${session.stateDir} ${key}` : key;
      let row = rows.get(id);
      if (!row) rows.set(id, (row = { key, ...noTotals(), at: -Infinity, ...(by === "turn" && { turn, rootId }) }));
      addCall(row, line);
      if (at < row.at) continue;
      row.at = at;
      if (isOpenable) [row.title, row.file] = [session.title, fileOf(session)];
    }
  }
  return [...rows.values()].toSorted(by === "day" ? (a, b) => a.at - b.at : dearestFirst);
}
