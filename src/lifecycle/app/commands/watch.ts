import { resolve } from "node:path";
import { compactionsOf } from "../../analysis/compactions/compactions.ts";
import { reported, type ReportedFinding } from "../../analysis/findings/reported.ts";
import { timeline, type TimelineEntry } from "../../analysis/views/timeline.ts";
import type { TelemetrySpan } from "../../domain/telemetry.ts";
import type { Totals } from "../../domain/totals.ts";
import { usualPaths } from "../../formats/openclaw/state-paths.ts";
import type { TraceDestination } from "../../formats/otel/destination.ts";
import { requireStateFolder } from "../../formats/watch/state-folder.ts";
import { layersOf, type Layer } from "../../workflows/watch/layers.ts";
import type { Ended, SessionName, SessionRow } from "../../workflows/watch/session-watch.ts";
import { TraceFeed, tracing } from "../../workflows/watch/trace-feed.ts";
import { Watcher } from "../../workflows/watch/watcher.ts";

const LAYERS_MS = 5000;

export interface WatchContext {
  home: string;
  signal: AbortSignal;
  /** Where to send traces, if anywhere. */
  otlp?: string;
  content?: boolean;
}

export interface ReportedSession extends SessionName, Omit<NonNullable<SessionRow["read"]>, "findings"> {
  /** In ISO 8601. */
  lastActive: string;
  running: boolean;
  findings: ReportedFinding[];
}

/** What `watch --once --json` prints. */
export interface WatchReport {
  version: 1;
  stateDir: string;
  /** With `otlp`, the collector's address or the file's path. */
  tracesTo?: string;
  layers: Layer[];
  /** The most recently active first. */
  sessions: ReportedSession[];
  unreadable: { sessionId?: string; reason: string }[];
}

type Happening = Pick<TimelineEntry, "turnKind" | "status" | "durationMs" | "text" | "reply" | "error"> & {
  type: "turn" | "compaction" | "command";
  turn?: number;
  /** Of its last request. `usage` has all its calls. */
  inputTokens?: number;
  usage?: Totals;
};

/** A line of `watch --json`. */
export type WatchLine = { version: 1; at: string } & (
  | {
      type: "watching";
      stateDir: string;
      tracesTo?: string;
      layers: Layer[];
      sessions: (SessionName & { lastActive: string })[];
    }
  | ({ type: "layer" } & Layer)
  | (SessionName & Happening)
  | (SessionName & { type: "finding" } & ReportedFinding)
  | { type: "problem"; sessionId?: string; reason: string }
);

const isoOf = (time: number): string => new Date(time).toJSON();

export function stateDirOf(named: string | undefined): string {
  const dir = named === undefined ? usualPaths()[0] : resolve(named);
  requireStateFolder(dir);
  return dir;
}

const unreadableIn = ({ problems, rows }: Watcher): WatchReport["unreadable"] => [
  ...problems.map((reason) => ({ reason })),
  ...rows.flatMap(({ sessionId, problem }) => (problem === undefined ? [] : { sessionId, reason: problem })),
];

/** The SDK is loaded only for those who ask for it. A file keeps the traces that it has. */
const withTraces = async <T>(
  otlp: string | undefined,
  work: (destination?: TraceDestination) => Promise<T>,
): Promise<T> =>
  otlp === undefined
    ? work()
    : (await import("../../formats/otel/destination.ts")).withDestination(otlp, "append", work);

export const watchOnce = (stateDir: string, context: WatchContext): Promise<WatchReport> =>
  withTraces(context.otlp, (destination) => reportOn(stateDir, context, destination));

/** Runs until it is stopped. */
export const watch = (stateDir: string, context: WatchContext, print: (line: WatchLine) => void): Promise<void> =>
  withTraces(context.otlp, (destination) => follow(stateDir, context, print, destination));

async function reportOn(stateDir: string, context: WatchContext, destination?: TraceDestination): Promise<WatchReport> {
  const traces: TelemetrySpan[] = [];
  await using watcher = new Watcher(
    stateDir,
    context,
    destination && tracing((trace) => traces.push(trace), context.content),
  );
  await watcher.readAll(async () => void (await destination?.send(traces.splice(0), context.signal)));
  const sessions = watcher.rows.flatMap(({ read, lastActiveAt, isRunning: running, problem: _problem, ...name }) =>
    read ? { ...name, lastActive: isoOf(lastActiveAt), running, ...read, findings: read.findings.map(reported) } : [],
  );
  return {
    version: 1,
    stateDir,
    tracesTo: destination?.name,
    layers: await layersOf(stateDir),
    sessions,
    unreadable: unreadableIn(watcher),
  };
}

/** A compaction during a turn has a line of its own, before the turn's. */
function happeningsOf({ conversation, entry }: Ended): Happening[] {
  const compacts = entry.is("compaction") || compactionsOf(conversation).some(({ rootId }) => rootId === entry.id);
  const { entries } = timeline(conversation, { limit: 1, including: entry.id, uncounted: !compacts, bySource: false });
  const {
    kind,
    turn,
    turnKind,
    status,
    durationMs,
    text,
    reply,
    error,
    compacted,
    reported: tokens,
    spent: usage,
  } = entries.find(({ id }) => id === entry.id) as TimelineEntry;
  const during: Happening = { type: "compaction", status: "completed", text: `During turn ${turn}`, reply: compacted };
  const own = {
    turn: turn ?? undefined,
    turnKind,
    status,
    durationMs,
    text,
    reply,
    error,
    inputTokens: tokens?.input,
    usage,
  };
  return [...(compacted ? [during] : []), { type: kind as Happening["type"], ...own }];
}

async function follow(
  stateDir: string,
  { content, ...context }: WatchContext,
  print: (line: WatchLine) => void,
  destination?: TraceDestination,
): Promise<void> {
  const now = (): { version: 1; at: string } => ({ version: 1, at: isoOf(Date.now()) });
  await using feed =
    destination && new TraceFeed(destination, (reason) => print({ ...now(), type: "problem", reason }));
  const traced = feed && tracing((trace) => feed.add(trace), content);
  await using watcher = new Watcher(stateDir, context, {
    onEnded(ended) {
      for (const happening of happeningsOf(ended)) print({ ...now(), ...happening, ...ended.session });
      traced?.onEnded(ended);
    },
    onFinding({ session, finding }) {
      print({ ...now(), type: "finding", ...session, ...reported(finding) });
      traced?.onFinding({ session, finding });
    },
  });
  let [layers, layersAt, problems] = [await layersOf(stateDir), Date.now(), new Set<string>()];
  await watcher.poll();
  const sessions = watcher.rows.map(({ sessionId, key, agent, lastActiveAt }) => ({
    sessionId,
    key,
    agent,
    lastActive: isoOf(lastActiveAt),
  }));
  print({ ...now(), type: "watching", stateDir, tracesTo: destination?.name, layers, sessions });

  await watcher.follow(async (hasChanged) => {
    if (hasChanged || problems.size > 0 || watcher.problems.length > 0) {
      const [earlier, unreadable] = [problems, unreadableIn(watcher)];
      problems = new Set(unreadable.map((each) => JSON.stringify(each)));
      for (const each of unreadable)
        if (!earlier.has(JSON.stringify(each))) print({ ...now(), type: "problem", ...each });
    }
    if (Date.now() - layersAt < LAYERS_MS) return;
    const earlier = layers;
    [layers, layersAt] = [await layersOf(stateDir).catch(() => earlier), Date.now()];
    for (const [at, layer] of layers.entries())
      if (layer.state !== earlier[at]?.state) print({ ...now(), type: "layer", ...layer });
  });
}
