import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { VERSION } from "../../support/installation.ts";
import { digest, digestText, parseRecord } from "../../support/values.ts";

const FORMAT_VERSION = 4;

export interface KnownSession<Session> {
  /** Of the session itself, and of the rollouts that it was paired with. */
  version: string;
  partners: string;
  scanned: Session;
}

export interface KnownFile<Session> {
  /** Absent for a file that could not be read, and for a store of which some sessions were left out. */
  version?: string;
  /** None for a file of another kind. */
  sessions: KnownSession<Session>[];
}

/**
 * What earlier scans found, by path. The file is a header line and then the entries. Whatever does not match its
 * header is dropped whole, which costs only the time to scan again.
 */
export class ScanCache<Session> {
  readonly #file: string;
  readonly #edition: string;
  readonly #used = new Set<string>();
  #files = new Map<string, KnownFile<Session>>();
  #hasChanged = false;

  /** `basis` is all that the entries depend on, besides this release. */
  static async read<Session>(file: string, basis: unknown): Promise<ScanCache<Session>> {
    const edition = digest([VERSION, basis]);
    const cache = new ScanCache<Session>(file, edition);
    const [header = "", body = ""] = (await readFile(cache.#file, "utf8").catch(() => "")).split("\n");
    const stored = parseRecord(header);
    if (stored?.version === FORMAT_VERSION && stored.edition === edition && stored.checksum === digestText(body))
      cache.#files = new Map(JSON.parse(body) as [string, KnownFile<Session>][]);
    else cache.#hasChanged = header !== "";
    return cache;
  }

  private constructor(file: string, edition: string) {
    this.#file = file;
    this.#edition = edition;
  }

  get(path: string): KnownFile<Session> | undefined {
    this.#used.add(path);
    return this.#files.get(path);
  }

  set(path: string, file: KnownFile<Session>): void {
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
