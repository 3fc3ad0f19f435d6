import {
  partRowsOf,
  together,
  type DearResult,
  type PartRow,
  type Purchases,
} from "../../analysis/purchases/purchases.ts";
import { addCall, noTotals, type Totals } from "../../domain/totals.ts";
import { Snapshots } from "../../formats/index/snapshots.ts";
import type { FileRequest } from "../../formats/index/status.ts";
import { configChangesIn, type ConfigChange } from "../../formats/openclaw/config-changes.ts";
import { snapshotsDirIn } from "../../support/installation.ts";
import type { BilledSession } from "../scan/billed.ts";
import type { StartReader } from "../scan/readers.ts";
import { fileOf, type ScanProgress, type ScanResult } from "../scan/scanned.ts";
import { Survey, type Reading } from "../scan/survey.ts";
import { Bill, type Scope } from "./bill.ts";
import { changesIn, type Change } from "./changes.ts";
import { nameOf } from "./rows.ts";
import { unseenIn } from "./unseen.ts";

const BILLING: Reading<BilledSession> = {
  // Raise it when a call would be read or priced otherwise, as with a newer catalog.
  cache: { name: "usage.cache", basis: 1 },
  read: (reader, job) => reader.bill(job),
  takesStrays: true,
};

export interface UsageSummary {
  totals: Totals;
  /** What these files cannot show. */
  unseen: string[];
  changes: Change[];
}

export type PlacedResult = DearResult & { session: string; file: FileRequest };

export interface Parts {
  rows: PartRow[];
  /** The single results of tools that have cost the most. */
  results: PlacedResult[];
}

/** The bill for some folders. It is read once, and can then be asked about any time. */
export class Usage {
  bill = new Bill([]);
  readonly #survey: Survey<BilledSession>;
  readonly #around: { home: string; signal: AbortSignal };
  readonly #configChanges = new Map<string, ConfigChange[]>();
  #unreadable: ScanResult["unreadable"] = [];

  constructor(folders: string[], around: { home: string; signal: AbortSignal }, start?: StartReader) {
    this.#survey = new Survey(BILLING, { folders }, around, start);
    this.#around = around;
  }

  get progress(): ScanProgress {
    return this.#survey.progress;
  }

  async read(): Promise<Omit<ScanResult, "sessions">> {
    const { sessions, ...result } = await this.#survey.run();
    [this.bill, this.#unreadable] = [new Bill(sessions), result.unreadable];
    await using snapshots = new Snapshots(snapshotsDirIn(this.#around.home), this.#around.signal);
    // The bill is whole without them.
    for (const dir of this.#survey.stateDirs)
      this.#configChanges.set(dir, await configChangesIn(dir, snapshots).catch(() => []));
    return result;
  }

  totalsIn(scope: Scope): Totals {
    const totals = noTotals();
    for (const [, lines] of this.bill.within(scope)) for (const line of lines) addCall(totals, line);
    return totals;
  }

  summaryOf(scope: Scope): UsageSummary {
    return {
      totals: this.totalsIn(scope),
      unseen: unseenIn(this.bill, scope, this.#unreadable),
      changes: changesIn(this.bill, scope, this.#configChanges),
    };
  }

  /** This reads the sessions again, since it takes their text. */
  async partsIn(scope: Scope): Promise<Parts> {
    const wanted = new Map(this.bill.within(scope).map(([session, lines]) => [session, lines.map(({ id }) => id)]));
    const all: Purchases<PlacedResult>[] = [];
    await this.#survey.revisit([...wanted.keys()], async (reader, job, session) => {
      const bought = await reader.purchases(job, wanted.get(session) ?? []);
      const place = { session: nameOf(session), file: fileOf(session) };
      if (bought) all.push({ ...bought, results: bought.results.map((result) => ({ ...result, ...place })) });
    });
    const purchases = together(all);
    return { rows: partRowsOf(purchases, this.totalsIn(scope)), results: purchases.results };
  }
}
