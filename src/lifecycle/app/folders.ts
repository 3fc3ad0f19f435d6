import { readdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { InputError, messageOf, toErrorData } from "../support/errors.ts";
import { resolvePath } from "../support/files.ts";

const LISTED = 2000;
const READ_FAULTS: Record<string, string> = { ENOENT: "it is not there", EACCES: "you may not read it" };

export interface FolderListing {
  path: string;
  parent: string;
  /** Folders first. */
  entries: { name: string; path: string; isFolder: boolean }[];
  total: number;
}

export const resolveTyped = (path: string): string => resolvePath(path, homedir());

/** For choosing a file on a machine that the user does not sit at. Only names that hold `filter` are listed. */
export async function listFolder(typed: string, filter: string): Promise<FolderListing> {
  const path = resolveTyped(typed);
  const found = await readdir(path, { withFileTypes: true }).catch((error: unknown) => {
    throw new InputError(`${path} cannot be listed: ${READ_FAULTS[toErrorData(error).code ?? ""] ?? messageOf(error)}`);
  });
  const wanted = found.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()));
  const entries = await Promise.all(
    wanted.map(async (entry) => {
      const own = { name: entry.name, path: join(path, entry.name) };
      const target = entry.isSymbolicLink() ? await stat(own.path).catch(() => entry) : entry;
      return { ...own, isFolder: target.isDirectory() };
    }),
  );
  entries.sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || a.name.localeCompare(b.name));
  return { path, parent: dirname(path), entries: entries.slice(0, LISTED), total: entries.length };
}
