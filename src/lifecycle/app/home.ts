import { setTimeout as sleep } from "node:timers/promises";
import { isStateFolder, usualPaths } from "../formats/openclaw/state-paths.ts";
import { Serial } from "../support/async.ts";
import { messageOf } from "../support/errors.ts";
import { Scan } from "../workflows/scan/scan.ts";
import type { ScanProgress } from "../workflows/scan/scanned.ts";
import type { Scope } from "../workflows/usage/bill.ts";
import { Usage, type Parts } from "../workflows/usage/usage.ts";
import { billPageOf, billRowsOf, type BillGrouping, type BillPage, type BillRows } from "./billing.ts";
import { Preferences } from "./preferences.ts";
import { Scanned, type ScannedPage, type SessionsQuery } from "./scanned.ts";
import { Watching } from "./watching.ts";

const PROGRESS_MS = 200;
/** Keeping up with a busy gateway takes no more than this share of the time. */
const BUSY_SHARE = 0.2;
const LEAST_PAUSE_MS = 500;

export interface HomeStatus {
  folders: string[];
  /** Whether the user chose `folders`, and they are not the usual ones. */
  isChosen: boolean;
  progress?: ScanProgress;
  problem?: string;
  /** When the last reading ended. It stays on show while the next runs. */
  readAt?: number;
}

interface Read {
  usage?: Usage;
  scanned?: Scanned;
}

interface Reading {
  stopping: AbortController;
  job?: { progress: ScanProgress };
  /** It only keeps up with the gateway, which is not worth a progress bar. */
  isQuiet: boolean;
}

/** The user's own folders: their bill, and each session with its findings. Each reading takes only what is new. */
export class Home {
  readonly #dir: string;
  readonly #preferences: Preferences;
  readonly #watching: Watching;
  readonly #onChange: () => void;
  /** One thing reads at a time, since each takes every core. */
  readonly #work = new Serial();
  readonly #closing = new AbortController();
  #reading?: Reading;
  #last?: Read & { readAt: number };
  #search?: string;
  #problem?: string;
  #isBehind = false;
  #restsUntil = 0;

  constructor(dir: string, preferences: Preferences, watching: Watching, onChange: () => void) {
    this.#dir = dir;
    this.#preferences = preferences;
    this.#watching = watching;
    this.#onChange = onChange;
  }

  get status(): HomeStatus {
    const [chosen, reading] = [this.#chosen, this.#reading];
    return {
      folders: chosen.length > 0 ? chosen : usualPaths(),
      isChosen: chosen.length > 0,
      progress: reading && !reading.isQuiet ? (reading.job?.progress ?? { done: 0, total: 0, share: 0 }) : undefined,
      problem: this.#problem,
      readAt: this.#last?.readAt,
    };
  }

  /** Whether there is a gateway to show. */
  get stateDir(): string | undefined {
    return this.status.folders.find(isStateFolder);
  }

  sessions(query: SessionsQuery): ScannedPage | undefined {
    return this.#last?.scanned?.page({ ...query, muted: this.#preferences.values.setup.mutedRules });
  }

  bill(scope: Scope): BillPage | undefined {
    return this.#last?.usage && billPageOf(this.#last.usage, scope);
  }

  billRows(scope: Scope, by: Exclude<BillGrouping, "part">): BillRows {
    return this.#last?.usage ? billRowsOf(this.#last.usage, scope, by) : { rows: [], total: 0 };
  }

  billParts(scope: Scope): Promise<Parts> {
    return this.#work.run(async () => this.#last?.usage?.partsIn(scope) ?? { rows: [], results: [] });
  }

  /** Reads at once, in place of a reading that runs. With `search`, only the sessions that hold that text are listed. */
  read(search?: string): void {
    this.cancel();
    this.#search = search;
    this.#begin(false);
  }

  /** For when the folders may have changed. */
  catchUp(): void {
    if (this.#reading) this.#isBehind = true;
    else this.#begin(this.#last !== undefined);
  }

  /** With none, the usual ones. A watch goes on until another gateway is chosen, so a wrong folder does not end it. */
  async setFolders(folders: string[]): Promise<void> {
    const goesOn = folders.length > 0 && !folders.some(isStateFolder);
    const watchedFolder = goesOn ? this.#preferences.values.watchedFolder : undefined;
    const saving = this.#preferences.update({ scanFolders: [...new Set(folders)], watchedFolder });
    this.#last = undefined;
    this.read();
    await Promise.all([saving, this.watch()]);
  }

  /** Follows the first gateway among the folders. */
  watch(): Promise<void> {
    return this.stateDir === undefined ? this.#watching.stop() : this.#watching.start(this.stateDir);
  }

  cancel(): void {
    this.#isBehind = false;
    this.#reading?.stopping.abort();
  }

  /** Resolves once its private copies are gone. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#work.idle();
  }

  /** A gateway that is watched is always among them. */
  get #chosen(): string[] {
    const { scanFolders, watchedFolder } = this.#preferences.values;
    const isAmong = !watchedFolder || (scanFolders.length > 0 ? scanFolders : usualPaths()).includes(watchedFolder);
    return isAmong ? scanFolders : [watchedFolder, ...scanFolders];
  }

  #begin(isQuiet: boolean): void {
    const reading = (this.#reading = { stopping: new AbortController(), isQuiet });
    const signal = AbortSignal.any([reading.stopping.signal, this.#closing.signal]);
    const rest = sleep(isQuiet ? Math.max(0, this.#restsUntil - Date.now()) : 0, undefined, { signal });
    void rest.catch(() => undefined).then(() => this.#work.run(() => this.#run(reading, signal)));
    this.#onChange();
  }

  async #run(reading: Reading, signal: AbortSignal): Promise<void> {
    const [began, folders, search, around] = [Date.now(), this.#chosen, this.#search, { home: this.#dir, signal }];
    using _ticking = reading.isQuiet ? undefined : setInterval(this.#onChange, PROGRESS_MS);
    const keep = (read: Read): void => {
      const isWanted = this.#reading === reading && !(reading.isQuiet && signal.aborted);
      if (isWanted) this.#last = { ...this.#last, ...read, readAt: Date.now() };
    };
    let problem: string | undefined;
    try {
      if (this.#closing.signal.aborted) return;
      keep({ scanned: new Scanned(await (reading.job = new Scan({ folders, search }, around)).run(), search) });
      const usage = (reading.job = new Usage(folders, around));
      if (!signal.aborted) await usage.read();
      if (!signal.aborted) keep({ usage });
    } catch (error) {
      problem = signal.aborted ? undefined : messageOf(error);
    }
    if (this.#reading !== reading) return;
    [this.#reading, this.#problem] = [undefined, problem];
    if (problem !== undefined) this.#last = undefined;
    this.#restsUntil = Date.now() + Math.max(LEAST_PAUSE_MS, (Date.now() - began) / BUSY_SHARE);
    if (this.#isBehind) this.#begin(true);
    this.#isBehind = false;
    this.#onChange();
  }
}
