import { withRunsGrouped, type Grouped } from "../domain/turn/cron-runs.ts";
import { usualPaths } from "../formats/usual-folders.ts";
import { messageOf } from "../support/errors.ts";
import type { Cause } from "../workflows/scan/causes.ts";
import { Scan } from "../workflows/scan/scan.ts";
import type { ScannedSession, ScanProgress, ScanResult, Unreadable } from "../workflows/scan/scanned.ts";
import { tableOf, type RuleTotal, type ScanFilter, type ScanTable } from "../workflows/scan/table.ts";
import type { Preferences } from "./preferences.ts";

const PROGRESS_MS = 200;
const LISTED_UNREADABLE = 200;

export interface HealthQuery extends Omit<ScanFilter, "muted"> {
  offset: number;
  limit: number;
}

export interface HealthPage {
  /** With `rows`, how many sessions pass the filters; `scanned` is how many there are. */
  total: number;
  scanned: number;
  rows: Grouped<ScannedSession>[];
  causes: Cause[];
  rules: RuleTotal[];
  agents: string[];
  unreadable: Unreadable[];
  unreadableCount: number;
  read: number;
  interrupted: boolean;
  search?: string;
  endedAt: number;
}

export interface HealthStatus {
  folders: string[];
  /** Whether the user chose `folders`, and they are not the usual ones. */
  isChosen: boolean;
  progress?: ScanProgress;
  problem?: string;
  /** Of the last scan, which stays on show while the next runs. */
  page?: HealthPage;
}

interface Running {
  scan: Scan;
  search?: string;
  stopping: AbortController;
  ended?: Promise<void>;
}

/** The window's scan: one at a time, with the result of the last. */
export class Health {
  readonly #home: string;
  readonly #preferences: Preferences;
  readonly #onChange: () => void;
  #running?: Running;
  #last?: ScanResult & Pick<HealthPage, "search" | "endedAt">;
  /** The page asks again with each step of progress. */
  #table?: ScanTable & { key: string };
  #problem?: string;

  constructor(home: string, preferences: Preferences, onChange: () => void) {
    this.#home = home;
    this.#preferences = preferences;
    this.#onChange = onChange;
  }

  status(query: HealthQuery): HealthStatus {
    const { scanFolders } = this.#preferences.values;
    const isChosen = scanFolders.length > 0;
    return {
      folders: isChosen ? scanFolders : usualPaths(),
      isChosen,
      progress: this.#running?.scan.progress,
      problem: this.#problem,
      page: this.#page(query),
    };
  }

  /** Takes the place of a scan that is running, unless that is the same. */
  start(search?: string): void {
    const previous = this.#running;
    if (previous && previous.search === search && !previous.stopping.signal.aborted) return;
    this.cancel();
    const stopping = new AbortController();
    const request = { folders: this.#preferences.values.scanFolders, search };
    const running: Running = {
      scan: new Scan(request, { home: this.#home, signal: stopping.signal }),
      search,
      stopping,
    };
    [this.#running, this.#problem] = [running, undefined];
    running.ended = this.#run(running, previous);
    this.#onChange();
  }

  cancel(): void {
    this.#running?.stopping.abort();
  }

  /** Scans them at once. With none, the usual ones. */
  async setFolders(folders: string[]): Promise<void> {
    const saving = this.#preferences.update({ scanFolders: [...new Set(folders)] });
    this.cancel();
    this.#last = undefined;
    this.start();
    await saving;
  }

  /** Resolves once its private copies are gone. */
  async close(): Promise<void> {
    this.cancel();
    await this.#running?.ended;
  }

  async #run(running: Running, previous: Running | undefined): Promise<void> {
    const ticking = setInterval(this.#onChange, PROGRESS_MS);
    await previous?.ended;
    const outcome = await running.scan.run().catch(messageOf);
    clearInterval(ticking);
    if (this.#running !== running) return;
    if (typeof outcome === "string") [this.#last, this.#problem] = [undefined, outcome];
    else this.#last = { ...outcome, search: running.search, endedAt: Date.now() };
    this.#running = this.#table = undefined;
    this.#onChange();
  }

  #page({ offset, limit, ...chosen }: HealthQuery): HealthPage | undefined {
    if (!this.#last) return undefined;
    const { sessions: all, unreadable, read, interrupted, search, endedAt } = this.#last;
    const filter = { ...chosen, muted: this.#preferences.values.setup.mutedRules };
    const key = JSON.stringify(filter);
    if (this.#table?.key !== key) this.#table = { key, ...tableOf(all, filter) };
    const { rules, causes } = this.#table;
    const sessions = withRunsGrouped(
      this.#table.sessions,
      ({ findings, matches = [] }) => findings.length + matches.length > 0,
    );
    return {
      total: sessions.length,
      scanned: all.length,
      rows: sessions.slice(offset, offset + limit),
      rules,
      causes,
      agents: [...new Set(all.flatMap(({ agent }) => agent ?? []))].toSorted(),
      unreadable: unreadable.slice(0, LISTED_UNREADABLE),
      unreadableCount: unreadable.length,
      read,
      interrupted,
      search,
      endedAt,
    };
  }
}
