import { existsSync } from "node:fs";
import { relative } from "node:path";
import type { FSWatcher } from "chokidar";
import { isInside } from "../../support/files.ts";

/** Editors save in several writes. */
const SAVE_SETTLE_MS = 150;
const WATCH_DEPTH = 6;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|json)$/;

interface Listener {
  /** Turnscope's data may lie inside a plugin's folder, and writing it is no reason to reload. */
  ownData: string[];
  onSaved(folder: string): void;
  /** The saving is over. */
  onSettled(): void;
  onWarning(message: string): void;
}

/** Watches plugins' folders. It knows nothing of their processes, so one that never ran or is broken is watched too. */
export class SourceWatcher {
  readonly #listener: Listener;
  readonly #watched = new Map<string, { existed: boolean; watcher: FSWatcher }>();
  #settling?: NodeJS.Timeout;

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  /** From now on, these and no others. */
  async watch(folders: string[]): Promise<void> {
    for (const [folder, { existed, watcher }] of this.#watched) {
      if (folders.includes(folder) && existed === existsSync(folder)) continue;
      this.#watched.delete(folder);
      await watcher.close();
    }
    for (const folder of folders) {
      if (!this.#watched.has(folder))
        this.#watched.set(folder, { existed: existsSync(folder), watcher: await this.#start(folder) });
    }
  }

  async close(): Promise<void> {
    await this.watch([]);
    clearTimeout(this.#settling);
  }

  async #start(folder: string): Promise<FSWatcher> {
    const { watch } = await import("chokidar");
    const listener = this.#listener;
    const ownData = listener.ownData.filter((dir) => isInside(folder, dir));
    const ignored = (path: string, stats?: { isFile(): boolean }): boolean =>
      /(?:^|[\\/])(?:node_modules|\.\w)/.test(relative(folder, path)) ||
      ownData.some((dir) => isInside(dir, path)) ||
      (stats?.isFile() === true && !SOURCE_FILE.test(path));
    return watch(folder, { ignored, ignoreInitial: true, depth: WATCH_DEPTH })
      .on("error", (error) => listener.onWarning(`Could not watch ${folder}: ${String(error)}`))
      .on("all", () => {
        listener.onSaved(folder);
        clearTimeout(this.#settling);
        this.#settling = setTimeout(() => listener.onSettled(), SAVE_SETTLE_MS);
      });
  }
}
