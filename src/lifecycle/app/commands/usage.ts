import { resolve } from "node:path";
import type { PartRow } from "../../analysis/purchases/purchases.ts";
import type { UsageGrouping } from "../../domain/calls.ts";
import type { ScanProgress, ScanResult } from "../../workflows/scan/scanned.ts";
import type { Change } from "../../workflows/usage/changes.ts";
import { rowsOf, type UsageRow } from "../../workflows/usage/rows.ts";
import { Usage, type PlacedResult, type UsageSummary } from "../../workflows/usage/usage.ts";
import { periodOf, requireAgents, type PeriodOptions } from "./scope.ts";

const PROGRESS_MS = 200;

export interface UsageOptions extends PeriodOptions {
  by?: UsageGrouping;
  agent?: string[];
}

type Dated<T> = Omit<T, "at" | "rootId" | "file"> & { at: string };

/** What `usage --json` prints. */
export interface UsageReport extends Omit<ScanResult, "sessions">, Omit<UsageSummary, "changes"> {
  version: 1;
  by: UsageGrouping;
  timeZone: string;
  rows: ((Omit<UsageRow, "at" | "file"> & { path?: string }) | PartRow)[];
  changes: Dated<Change>[];
  /** By part. */
  results?: (Dated<PlacedResult> & { path: string })[];
}

const isoOf = (time: number): string => new Date(time).toISOString();

export async function usage(
  folders: string[],
  { by = "day", agent: agents = [], ...period }: UsageOptions,
  { onProgress, ...around }: { home: string; signal: AbortSignal; onProgress?: (progress: ScanProgress) => void },
): Promise<UsageReport> {
  const scope = { ...periodOf(period), agents };
  const reading = new Usage(
    folders.map((each) => resolve(each)),
    around,
  );
  const ticking = setInterval(() => onProgress?.(reading.progress), PROGRESS_MS);
  const result = await reading.read().finally(() => clearInterval(ticking));
  if (!result.interrupted) requireAgents(agents, reading.bill.sessions);

  const { totals, unseen, changes } = reading.summaryOf(scope);
  const parts = by === "part" ? await reading.partsIn(scope) : undefined;
  const rows = by === "part" ? [] : rowsOf(reading.bill, scope, by);
  const { aborted: interrupted } = around.signal;
  return {
    version: 1,
    by,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    totals,
    rows: parts?.rows ?? rows.map(({ at: _at, file, ...row }) => ({ ...row, path: file?.path })),
    results: parts?.results.map(({ at, file, rootId: _rootId, ...rest }) => ({
      ...rest,
      at: isoOf(at),
      path: file.path,
    })),
    unseen: interrupted ? ["It was interrupted, and has only the sessions that it had read.", ...unseen] : unseen,
    changes: changes.map(({ at, ...change }) => ({ at: isoOf(at), ...change })),
    ...result,
    interrupted,
  };
}
