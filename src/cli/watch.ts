import { stateDirOf, watch, watchOnce, type WatchLine, type WatchReport } from "../lifecycle/app/commands/watch.ts";
import { describeCost } from "../lifecycle/domain/totals.ts";
import { describeRuns, withRunsGrouped } from "../lifecycle/domain/turn/cron-runs.ts";
import { formatCount, formatDuration, formatTime, plural } from "../lifecycle/support/basics.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import type { Layer } from "../lifecycle/workflows/watch/layers.ts";
import type { SessionName } from "../lifecycle/workflows/watch/session-watch.ts";
import { describeFindings } from "./findings.ts";
import { reportOf } from "./layout.ts";
import {
  catchInterruption,
  EXIT,
  oneLine,
  print,
  printJson,
  printJsonLine,
  progress,
  type OutputFlags,
} from "./terminal.ts";
import { changeRecorder, clearTrace, type ChangeFlags } from "./watch-changes.ts";

export interface WatchFlags extends OutputFlags, ChangeFlags {
  otlp?: string;
  content?: boolean;
  once?: boolean;
  install?: boolean;
  uninstall?: boolean;
  clearTrace?: boolean;
}

const LISTED_AT_START = 10;

export async function watchCommand(named: string | undefined, flags: WatchFlags): Promise<number> {
  const stateDir = stateDirOf(named);
  if (flags.install || flags.uninstall) return changeRecorder(stateDir, flags.install ? "install" : "uninstall", flags);
  if (flags.clearTrace) return clearTrace(stateDir, flags);

  // Nothing else would end a watch whose reader has left, as `head` does.
  const abandoned = new AbortController();
  process.stdout.once("error", () => abandoned.abort());
  const signal = AbortSignal.any([catchInterruption(), abandoned.signal]);
  const context = { home: defaultHome(), signal, otlp: flags.otlp, content: flags.content };
  if (!flags.once) {
    await watch(stateDir, context, flags.json ? printJsonLine : printLine);
    return EXIT.ok;
  }
  const report = await watchOnce(stateDir, context);
  if (flags.json) printJson(report);
  else print(describe(report));
  return context.signal.aborted ? EXIT.failed : EXIT.ok;
}

const nameOf = ({ key, agent, sessionId }: SessionName): string => key || `${agent}/${sessionId}`;
const describeLayer = ({ name, state, detail }: Layer): string => `${name}: ${state}. ${detail}`;
const describeTraces = (to?: string): string => (to ? ` Traces go to ${to}.` : "");
const describeProblem = ({ sessionId, reason }: WatchReport["unreadable"][number]): string =>
  sessionId ? `Could not read ${sessionId}: ${reason}` : reason;

function printLine(line: WatchLine): void {
  if (line.type === "layer") return progress(describeLayer(line));
  if (line.type === "problem") return progress(describeProblem(line));
  if (line.type === "watching") {
    const { stateDir, tracesTo, layers, sessions } = line;
    const newest = sessions
      .slice(0, LISTED_AT_START)
      .map((each) => `  ${formatTime(Date.parse(each.lastActive))}  ${nameOf(each)}`);
    const title = `Watching ${plural(sessions.length, "session")} in ${stateDir}.${describeTraces(tracesTo)} Ctrl+C stops.`;
    return progress([...layers.map(describeLayer), "", title, ...newest].join("\n"));
  }
  const start = `${new Date(line.at).toTimeString().slice(0, 8)}  ${nameOf(line)}  `;
  if (line.type === "finding") return print(start + describeFindings([line]).join(" ").trim().replace(/\s+/g, " "));
  const { type, turn, turnKind, status, durationMs, usage, text, reply, error } = line;
  const figures = [
    turnKind !== "chat" && turnKind,
    status,
    durationMs && formatDuration(durationMs),
    usage?.inputTokens && `${formatCount(usage.inputTokens)} tokens in`,
    usage && usage.unpriced < usage.requests && describeCost(usage),
  ];
  const outcome = error ?? reply;
  print(
    `${start}${turn ? `turn ${turn}` : type} (${figures.filter(Boolean).join(", ")}): ${oneLine(text)}${outcome ? ` → ${oneLine(outcome)}` : ""}`,
  );
}

function describe({ stateDir, tracesTo, layers, sessions, unreadable }: WatchReport): string {
  const grouped = withRunsGrouped(sessions, ({ findings, warnings }) => findings.length + warnings.length > 0);
  const rows = grouped.flatMap((each) => {
    const { lastActive, turns, compactions, usage, running, findings, warnings } = each;
    const cost = usage.requests > 0 ? `, ${describeCost(usage)}` : "";
    const figures = `${plural(turns, "turn")}, ${plural(compactions, "compaction")}${cost}${running ? ", running" : ""}`;
    const notes = [...describeFindings(findings), ...warnings].map((note) => `  ${note}`);
    return [
      `${formatTime(Date.parse(lastActive))}  ${nameOf(each)}: ${figures} ${describeRuns(each)}`.trimEnd(),
      ...notes,
    ];
  });
  return reportOf([
    rows,
    unreadable.map(describeProblem),
    [`${plural(sessions.length, "session")} in ${stateDir}.${describeTraces(tracesTo)}`, ...layers.map(describeLayer)],
  ]);
}
