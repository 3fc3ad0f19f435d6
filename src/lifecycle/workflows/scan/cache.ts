import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Rule } from "../../analysis/findings/rule.ts";
import { RULES } from "../../analysis/rules/index.ts";
import { VERSION } from "../../support/installation.ts";
import { digest, digestText, parseRecord } from "../../support/values.ts";
import type { ScannedSession } from "./scanned.ts";

const FORMAT_VERSION = 2;

export interface KnownSession {
  /** Of the session itself, and of the rollouts that it was paired with. */
  version: string;
  partners: string;
  scanned: ScannedSession;
}

export interface KnownFile {
  /** Absent for a file that could not be read, and for a store of which some sessions were left out. */
  version?: string;
  /** None for a file of another kind. */
  sessions: KnownSession[];
}

/**
 * What earlier scans found, by path. The file is a header line and then the entries. Whatever does not match its
 * header is dropped whole, which costs only the time to scan again.
 */
export class ScanCache {
  readonly #file: string;
  readonly #edition: string;
  readonly #used = new Set<string>();
  #files = new Map<string, KnownFile>();
  #hasChanged = false;

  static async read(home: string, rules: Pick<Rule, "id" | "version">[] = RULES): Promise<ScanCache> {
    const edition = digest([VERSION, rules.map(({ id, version }) => [id, version])]);
    const cache = new ScanCache(join(home, "scan.cache"), edition);
    const [header = "", body = ""] = (await readFile(cache.#file, "utf8").catch(() => "")).split("\n");
    const stored = parseRecord(header);
    if (stored?.version === FORMAT_VERSION && stored.edition === edition && stored.checksum === digestText(body))
      cache.#files = new Map(JSON.parse(body) as [string, KnownFile][]);
    else cache.#hasChanged = header !== "";
    return cache;
  }

  private constructor(file: string, edition: string) {
    this.#file = file;
    this.#edition = edition;
  }

  get(path: string): KnownFile | undefined {
    this.#used.add(path);
    return this.#files.get(path);
  }

  set(path: string, file: KnownFile): void {
    this.#files.set(path, file);
    this.#hasChanged = true;
  }

  /** Forgets the files that are gone. A scan is no worse for a cache that cannot be written. */
  async save(): Promise<void> {
    const kept = [...this.#files].filter(([path]) => this.#used.has(path) || existsSync(path));
    if (!this.#hasChanged && kept.length === this.#files.size) return;
    const body = JSON.stringify(kept);
    const header = JSON.stringify({ version: FORMAT_VERSION, edition: this.#edition, checksum: digestText(body) });
    await mkdir(dirname(this.#file), { recursive: true, mode: 0o700 })
      .then(() => writeFileAtomic(this.#file, `${header}\n${body}\n`, { mode: 0o600, fsync: false }))
      .catch(() => undefined);
  }
}
