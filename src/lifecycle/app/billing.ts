import type { UsageGrouping } from "../domain/calls.ts";
import { usualPaths } from "../formats/usual-folders.ts";
import { Serial } from "../support/async.ts";
import { messageOf } from "../support/errors.ts";
import type { ScanProgress } from "../workflows/scan/scanned.ts";
import { barsOf, type Bars } from "../workflows/usage/bars.ts";
import type { Scope } from "../workflows/usage/bill.ts";
import { rowsOf, type UsageRow } from "../workflows/usage/rows.ts";
import { Usage, type Parts, type UsageSummary } from "../workflows/usage/usage.ts";
import type { Preferences } from "./preferences.ts";

const PROGRESS_MS = 200;
const LISTED_ROWS = 200;

export interface BillingStatus {
  folders: string[];
  progress?: ScanProgress;
  problem?: string;
  /** Of the last reading, which stays on show while the next runs. */
  readAt?: number;
}

export interface BillPage extends UsageSummary, Bars {
  agents: string[];
}

export type BillGrouping = UsageGrouping | "turn";

export interface BillRows {
  /** The first of them. */
  rows: UsageRow[];
  total: number;
}

interface Reading {
  usage: Usage;
  stopping: AbortController;
}

/** The window's bill, for the folders that its scan reads. */
export class Billing {
  readonly #home: string;
  readonly #preferences: Preferences;
  readonly #onChange: () => void;
  #running?: Reading;
  #last?: Reading & { readAt: number };
  #problem?: string;
  /** One thing reads at a time, since each takes every core. */
  readonly #work = new Serial();

  constructor(home: string, preferences: Preferences, onChange: () => void) {
    this.#home = home;
    this.#preferences = preferences;
    this.#onChange = onChange;
  }

  get status(): BillingStatus {
    const { scanFolders } = this.#preferences.values;
    const folders = scanFolders.length > 0 ? scanFolders : usualPaths();
    return { folders, progress: this.#running?.usage.progress, problem: this.#problem, readAt: this.#last?.readAt };
  }

  /** Reads what is new, in place of a reading that is still running. */
  refresh(): void {
    this.#running?.stopping.abort();
    const stopping = new AbortController();
    const usage = new Usage(this.#preferences.values.scanFolders, { home: this.#home, signal: stopping.signal });
    const reading = (this.#running = { usage, stopping });
    void this.#work.run(async () => {
      using _ticking = setInterval(this.#onChange, PROGRESS_MS);
      const problem = await usage.read().then(() => undefined, messageOf);
      if (this.#running !== reading) return;
      [this.#running, this.#problem] = [undefined, problem];
      this.#last = problem === undefined ? { ...reading, readAt: Date.now() } : undefined;
      this.#onChange();
    });
    this.#onChange();
  }

  page(scope: Scope): BillPage | undefined {
    const usage = this.#last?.usage;
    const agents = new Set(usage?.bill.sessions.flatMap(({ agent }) => agent ?? []));
    return usage && { ...usage.summaryOf(scope), ...barsOf(usage.bill, scope), agents: [...agents].toSorted() };
  }

  rows(scope: Scope, by: Exclude<BillGrouping, "part">): BillRows {
    const all = this.#last ? rowsOf(this.#last.usage.bill, scope, by) : [];
    return { rows: (by === "day" ? all.toReversed() : all).slice(0, LISTED_ROWS), total: all.length };
  }

  parts(scope: Scope): Promise<Parts> {
    return this.#work.run(async () => this.#last?.usage.partsIn(scope) ?? { rows: [], results: [] });
  }

  /** Resolves once its private copies are gone. */
  async close(): Promise<void> {
    for (const reading of [this.#running, this.#last]) reading?.stopping.abort();
    await this.#work.idle();
  }
}
