import { basename } from "node:path";
import { describeRuleFailure } from "../lifecycle/analysis/findings/coverage.ts";
import { scan, type ReportedSession, type ScanOptions, type ScanReport } from "../lifecycle/app/commands/scan.ts";
import { describeCost } from "../lifecycle/domain/totals.ts";
import { describeRuns, withRunsGrouped, type Grouped } from "../lifecycle/domain/turn/cron-runs.ts";
import { describeHarm } from "../lifecycle/domain/views/cost.ts";
import { formatCount, formatShare, formatTime, plural } from "../lifecycle/support/basics.ts";
import { formatBytes } from "../lifecycle/support/bytes.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { keepMainHeapSmall } from "../lifecycle/support/spawn.ts";
import { describeFindings } from "./findings.ts";
import { indented, reportOf, tableOf } from "./layout.ts";
import { withProgress } from "./progress.ts";
import { catchInterruption, EXIT, oneLine, print, printJson, type OutputFlags } from "./terminal.ts";

export interface ScanFlags extends ScanOptions, OutputFlags {
  all?: boolean;
}

/** Every session with a finding or a match is listed, and the others until the table is this long. */
const MIN_ROWS = 20;
const HEADINGS = ["Last active", "Turns", "Size", "Compactions", "Cache hits", "Cost"];

export async function scanCommand(folders: string[], flags: ScanFlags): Promise<number> {
  keepMainHeapSmall();
  const around = { home: defaultHome(), signal: catchInterruption() };
  const report = await withProgress((onProgress) => scan(folders, flags, { ...around, onProgress }));
  if (flags.json) printJson(report);
  else print(describe(report, flags));
  return report.ok ? EXIT.ok : EXIT.failed;
}

const cellsOf = ({ lastActive, turns, bytes, compactions, cacheHitRate, usage }: ReportedSession): string[] => [
  formatTime(Date.parse(lastActive)),
  formatCount(turns),
  formatBytes(bytes),
  formatCount(compactions),
  cacheHitRate === null ? "-" : formatShare(cacheHitRate),
  usage.requests > 0 ? describeCost(usage) : "-",
];

function describeCause({
  severity,
  rule,
  sessions,
  cost,
  effects,
  worst,
  in: place,
}: ScanReport["causes"][number]): string[] {
  const explains = effects.length > 0 ? [`It explains ${effects.join(", ")}.`] : [];
  return [
    `${severity} ${rule}: ${plural(sessions, "session")}, ${describeHarm(cost)}`,
    ...[
      `${sessions > 1 ? "Worst in" : "In"} ${place.key ?? basename(place.path)}: ${worst.message}`,
      ...explains,
      `Fix: ${worst.fix}`,
    ].map(indented),
  ];
}

/** `inFull` is for a table that was asked about some sessions. Otherwise the causes above it have said it all. */
function notesOn({ findings, matches = [], rulesFailed, warnings }: ReportedSession, inFull: boolean): string[] {
  const named = findings.length > 0 ? [[...new Set(findings.map(({ rule }) => rule))].join(", ")] : [];
  const at = (turn?: number): string => (turn ? ` (turn ${turn})` : "");
  return [
    ...(inFull ? describeFindings(findings) : named),
    ...matches.map(({ role, turn, preview }) => `${role}${at(turn)}: ${oneLine(preview)}`),
    ...rulesFailed.map(describeRuleFailure),
    ...warnings,
  ];
}

function sessionLines(sessions: Grouped<ReportedSession>[], inFull: boolean): string[] {
  const [heading, ...figures] = tableOf([HEADINGS, ...sessions.map(cellsOf)], { figuresFrom: 1 });
  const lines = sessions.flatMap((each, at) => {
    const { path, format, session, key, pairedWith } = each;
    const inStore = format === "openclaw-store" ? ` --session ${session}` : "";
    const paired = pairedWith.length > 0 ? `, with ${plural(pairedWith.length, "rollout")}` : "";
    const notes = [`${path}${inStore}${paired} ${describeRuns(each)}`.trimEnd(), ...notesOn(each, inFull)];
    return [`${figures[at]}  ${key ?? basename(path)}`, ...notes.map(indented)];
  });
  return lines.length > 0 ? [`${heading}  Session`, ...lines] : [];
}

function describe(
  { folders, sessions, causes, rules, unreadable, read, interrupted, failure }: ScanReport,
  { all, search, rule }: ScanFlags,
): string {
  const inFull = all === true || search !== undefined || Boolean(rule?.length);
  const hasNews = (each: ReportedSession): boolean => all === true || notesOn(each, inFull).length > 0;
  const rows = withRunsGrouped(sessions, hasNews);
  const shown = rows.filter((each, at) => at < MIN_ROWS || hasNews(each));
  const left = rows.length - shown.length;
  const flagged = sessions.filter(({ findings }) => findings.length > 0).length;
  const ran = rules.filter((each) => each.ran > 0).length;
  return reportOf([
    inFull ? [] : causes.flatMap(describeCause),
    [
      ...sessionLines(shown, inFull),
      ...(left > 0 ? [`${formatCount(left)} more without findings; --all lists them.`] : []),
    ],
    inFull ? causes.flatMap((cause) => describeCause(cause).slice(0, 1)) : [],
    unreadable.map(({ path, session, reason }) => `Could not read ${path}${session ? ` (${session})` : ""}: ${reason}`),
    [
      `${interrupted ? "Interrupted after " : ""}${plural(sessions.length, "session")} in ${folders.join(", ")}: ` +
        `${formatCount(flagged)} with findings. The scan had to read ${formatCount(read)}.`,
      ...(ran > 0
        ? [`${plural(ran, "rule")} ran; the other ${rules.length - ran} need what these files do not hold.`]
        : []),
      ...(failure ? [`FAILED, for ${failure}.`] : []),
    ],
  ]);
}
