import { RULE_IDS } from "../../analysis/rules/index.ts";
import { bySeverity, SEVERITIES, worstOf, type Severity } from "../../domain/views/blame.ts";
import { byCost, costOfAll } from "../../domain/views/cost.ts";
import { causesIn, type Cause } from "./causes.ts";
import type { ScannedSession } from "./scanned.ts";

export interface ScanFilter {
  /** Only the findings of these rules, and only the sessions that have one. */
  rules?: string[];
  muted?: string[];
  agents?: string[];
  /** When a session must have been active, in epoch milliseconds. */
  since?: number;
  until?: number;
}

export interface RuleTotal {
  id: string;
  /** The worst of its findings. */
  severity?: Severity;
  /** In how many sessions it found something, ran, was skipped for what the file lacks, and failed. */
  found: number;
  ran: number;
  skipped: number;
  failed: number;
}

export interface ScanTable {
  /** The worst first. */
  sessions: ScannedSession[];
  /** These and `rules` count the sessions that pass all filters but the one by rule. */
  causes: Cause[];
  /** Every rule, the worst first. */
  rules: RuleTotal[];
}

/** By their worst finding, and then by what their findings cost. Among equals, the one that was active last comes first. */
function worstFirst(sessions: ScannedSession[]): ScannedSession[] {
  const ranked = sessions.map((session) => {
    const causes = session.findings.filter(({ causedBy }) => !causedBy);
    const { severity } = worstOf(session.findings) ?? {};
    return {
      session,
      rank: severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length,
      cost: costOfAll(causes.map(({ cost }) => cost)),
    };
  });
  const inOrder = ranked.toSorted(
    (a, b) =>
      a.rank - b.rank ||
      byCost(a.cost, b.cost) ||
      b.session.lastActiveAt - a.session.lastActiveAt ||
      (a.session.path + a.session.session < b.session.path + b.session.session ? -1 : 1),
  );
  return inOrder.map(({ session }) => session);
}

function totalsOf(sessions: ScannedSession[]): RuleTotal[] {
  const totals = new Map<string, RuleTotal>(
    RULE_IDS.map((id) => [id, { id, found: 0, ran: 0, skipped: sessions.length, failed: 0 }]),
  );
  const count = (id: string, outcome: "ran" | "failed"): void => {
    const total = totals.get(id);
    if (total) [total[outcome], total.skipped] = [total[outcome] + 1, total.skipped - 1];
  };
  for (const { findings, rulesRan, rulesFailed } of sessions) {
    for (const id of rulesRan) count(id, "ran");
    for (const { id } of rulesFailed) count(id, "failed");
    for (const [id, ofRule] of Map.groupBy(findings, ({ rule }) => rule)) {
      const total = totals.get(id);
      if (!total) continue;
      total.found += 1;
      total.severity = SEVERITIES.find((worst) => [total, ...ofRule].some(({ severity }) => severity === worst));
    }
  }
  const orMildest = ({ severity = "info" }: RuleTotal): { severity: Severity } => ({ severity });
  return [...totals.values()].toSorted((a, b) => bySeverity(orMildest(a), orMildest(b)) || b.found - a.found);
}

/** After a search, it has only the sessions that hold the text. */
export function tableOf(all: ScannedSession[], filter: ScanFilter): ScanTable {
  const { rules = [], muted = [], agents = [], since = -Infinity, until = Infinity } = filter;
  const keeping = (sessions: ScannedSession[], isKept: (rule: string) => boolean): ScannedSession[] =>
    sessions.map((each) => ({ ...each, findings: each.findings.filter(({ rule }) => isKept(rule)) }));
  const inScope = all.filter(
    ({ agent = "", startedAt, lastActiveAt, matches }) =>
      (agents.length === 0 || agents.includes(agent)) &&
      lastActiveAt >= since &&
      startedAt < until &&
      matches?.length !== 0,
  );
  const heard = keeping(inScope, (rule) => !muted.includes(rule));
  const chosen =
    rules.length === 0 ? heard : keeping(heard, (rule) => rules.includes(rule)).filter((each) => each.findings[0]);
  return { sessions: worstFirst(chosen), causes: causesIn(heard), rules: totalsOf(heard) };
}
