import { closeSync, existsSync, openSync, readdirSync, readSync, statSync, type Stats } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { formatBytes } from "./bytes.ts";
import { InputError } from "./errors.ts";

/** Refuses a path that is not a readable file of at most `maxBytes`. */
export function requireFile(file: string, maxBytes: number): Stats {
  let stats: Stats;
  try {
    stats = statSync(file);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new InputError(`${file}: ${code === "ENOENT" ? "no such file" : message}`);
  }
  if (stats.isDirectory()) throw new InputError(`${file} is a folder, not a file`);
  if (stats.size > maxBytes) throw new InputError(`${file} is larger than the limit of ${formatBytes(maxBytes)}`);
  return stats;
}

/** A file's first bytes. Through the thread pool, each step would leave a scan's core idle. */
export function startOf(path: string, bytes: number): Buffer {
  const [fd, buffer] = [openSync(path, "r"), Buffer.alloc(bytes)];
  try {
    return buffer.subarray(0, readSync(fd, buffer, 0, bytes, 0));
  } finally {
    closeSync(fd);
  }
}

/** Changes whenever a file does. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}

/** The same function, which reads one of the last few paths again only once that has changed. */
export function whileUnchanged<T>(read: (path: string, stamp: string) => T, paths = 8): (path: string) => T {
  const known = new LRUCache<string, { stamp: string; answer: T }>({ max: paths });
  return (path) => {
    const [stamp, last] = [existsSync(path) ? stampOf(path) : "", known.get(path)];
    const now = last?.stamp === stamp ? last : { stamp, answer: read(path, stamp) };
    known.set(path, now);
    return now.answer;
  };
}

/** In order. A folder that is not there has none. */
export const namesIn = (dir: string): string[] => (existsSync(dir) ? readdirSync(dir).toSorted() : []);

/** Links are not followed, and what vanishes meanwhile counts as nothing. */
export async function sizeOfFolder(dir: string): Promise<number> {
  let total = 0;
  for (const entry of await readdir(dir, { withFileTypes: true }).catch(() => [])) {
    const path = join(dir, entry.name);
    total += entry.isDirectory() ? await sizeOfFolder(path) : ((await lstat(path).catch(() => undefined))?.size ?? 0);
  }
  return total;
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !/^\.\.(?:$|[\\/])/.test(way) && !isAbsolute(way);
}

export function resolvePath(path: string, base: string): string {
  return resolve(base, path.replace(/^~(?=$|[\\/])/, homedir()));
}

/** A path, and each folder that it is in. */
export function* foldersAround(path: string): Generator<string> {
  for (let dir = path, below = ""; dir !== below; [dir, below] = [dirname(dir), dir]) yield dir;
}
