import { existsSync, realpathSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { InputError, messageOf } from "../../support/errors.ts";
import { versionOf, type Snapshots } from "./snapshots.ts";

const BUSY_MS = 200;
const ATTEMPTS = 3;

/**
 * Another program's SQLite database, read where it is while that program writes to it. No connection outlives a read,
 * so none holds up a checkpoint for long, and none writes or creates a side file.
 */
export class DatabaseInPlace {
  readonly path: string;
  readonly #snapshots: Snapshots;
  #copy?: { stamp: string; path: string };

  constructor(path: string, snapshots: Snapshots) {
    this.path = path;
    this.#snapshots = snapshots;
  }

  /** Changes whenever the database does. */
  get stamp(): string {
    return versionOf(this.path);
  }

  /** All that `work` reads is from one moment. It may be run again. */
  async read<T>(work: (db: DatabaseSync) => T | Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt += 1) {
      const { stamp } = this;
      const path = await this.readablePath();
      // Only one that its writer has open can be read under SQLite's own locks without leaving files beside it.
      const isLocked = existsSync(`${path}-wal`);
      const url = new URL(`${pathToFileURL(path).href}?${isLocked ? "readonly_shm" : "immutable"}=1`);
      try {
        using db = new DatabaseSync(url, { readOnly: true, timeout: BUSY_MS });
        db.exec("BEGIN; PRAGMA schema_version");
        const result = await work(db);
        if (isLocked || stamp === this.stamp) return result;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ERR_SQLITE_ERROR") throw error;
        if (attempt === ATTEMPTS) throw new InputError(messageOf(error));
      }
      if (attempt === ATTEMPTS) throw new InputError("it kept changing while it was read");
    }
  }

  /** Itself or, for a backup that has the log without its index, a copy. Only that can be given one. */
  async readablePath(): Promise<string> {
    // SQLite keeps its side files beside the database itself, and not beside a link to it.
    const [path, { stamp }] = [realpathSync(this.path), this];
    if (!existsSync(`${path}-wal`) || existsSync(`${path}-shm`)) return path;
    if (this.#copy?.stamp !== stamp) this.#copy = { stamp, path: await this.#snapshots.copyDatabase(path) };
    return this.#copy.path;
  }
}
