import { resolve } from "node:path";
import { reported, type ReportedFinding } from "../../analysis/findings/reported.ts";
import { RULE_IDS } from "../../analysis/rules/index.ts";
import type { Match } from "../../analysis/views/search.ts";
import { bySeverity, type Severity } from "../../domain/views/blame.ts";
import { plural } from "../../support/basics.ts";
import { InputError } from "../../support/errors.ts";
import type { Cause } from "../../workflows/scan/causes.ts";
import { Scan } from "../../workflows/scan/scan.ts";
import type { ScannedSession, ScanProgress, ScanResult } from "../../workflows/scan/scanned.ts";
import { tableOf, type RuleTotal, type ScanFilter } from "../../workflows/scan/table.ts";
import { periodOf, requireAgents, type PeriodOptions } from "./scope.ts";

const PROGRESS_MS = 200;

export interface ScanOptions extends PeriodOptions {
  rule?: string[];
  mute?: string[];
  agent?: string[];
  search?: string;
  failOn?: Severity;
}

type Internal = "startedAt" | "lastActiveAt" | "threadIds" | "rulesRan" | "findings" | "matches";

export interface ReportedSession extends Omit<ScannedSession, Internal> {
  /** In ISO 8601. */
  lastActive: string;
  findings: ReportedFinding[];
  matches?: Omit<Match, "place">[];
}

/** What `scan --json` prints. */
export interface ScanReport extends Omit<ScanResult, "sessions"> {
  version: 1;
  /** False when it was interrupted, or has a `failure`. */
  ok: boolean;
  /** Why `failOn` fails it. */
  failure?: string;
  sessions: ReportedSession[];
  causes: (Omit<Cause, "worst"> & { worst: ReportedFinding })[];
  rules: RuleTotal[];
}

function filterOf({ since, until, rule: rules = [], mute: muted = [], agent: agents }: ScanOptions): ScanFilter {
  const unknown = [...rules, ...muted].find((id) => !RULE_IDS.includes(id));
  if (unknown !== undefined) throw new InputError(`There is no rule "${unknown}". Choose from ${RULE_IDS.join(", ")}.`);
  return { rules, muted, agents, ...periodOf({ since, until }) };
}

function reportedSession(scanned: ScannedSession): ReportedSession {
  const { startedAt: _start, threadIds: _threads, rulesRan: _ran, lastActiveAt, findings, matches, ...rest } = scanned;
  return {
    ...rest,
    lastActive: new Date(lastActiveAt).toISOString(),
    findings: findings.map(reported),
    matches: matches?.map(({ place: _place, ...match }) => match),
  };
}

/** What could not be examined may hold anything, so it must not pass for sound. */
function failureOf(
  severity: Severity,
  { sessions: all, unreadable }: ScanResult,
  listed: ScannedSession[],
): string | undefined {
  const count = (test: (session: ScannedSession) => boolean): number => listed.filter(test).length;
  const flagged = count(({ findings }) => findings.some((finding) => bySeverity(finding, { severity }) <= 0));
  const unjudged = count(({ rulesFailed }) => rulesFailed.length > 0);
  if (flagged > 0) return `${plural(flagged, "session")} with a finding of severity ${severity} or worse`;
  if (unreadable.length > 0) return `${plural(unreadable.length, "file")} that could not be read`;
  if (unjudged > 0) return `${plural(unjudged, "session")} in which a rule failed`;
  return all.length === 0 ? "no session to read" : undefined;
}

export async function scan(
  folders: string[],
  options: ScanOptions,
  { onProgress, ...context }: { home: string; signal: AbortSignal; onProgress?: (progress: ScanProgress) => void },
): Promise<ScanReport> {
  const { search, failOn } = options;
  const filter = filterOf(options);
  if (search?.trim() === "") throw new InputError("--search needs some text");
  const running = new Scan({ folders: folders.map((each) => resolve(each)), search }, context);
  const ticking = setInterval(() => onProgress?.(running.progress), PROGRESS_MS);
  const result = await running.run().finally(() => clearInterval(ticking));
  if (!result.interrupted) requireAgents(filter.agents ?? [], result.sessions);

  const { sessions, rules, causes: all } = tableOf(result.sessions, filter);
  const isAsked = (rule: string): boolean => !filter.rules?.length || filter.rules.includes(rule);
  const causes = all
    .filter(({ rule, effects }) => [rule, ...effects].some(isAsked))
    .map((cause) => ({ ...cause, worst: reported(cause.worst) }));
  const failure = failOn && failureOf(failOn, result, sessions);
  const ok = !failure && !result.interrupted;
  return { version: 1, ok, failure, ...result, sessions: sessions.map(reportedSession), causes, rules };
}
