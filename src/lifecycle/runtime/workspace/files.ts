import { readdir, readFile, realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";
import { requireFile, isInside } from "../../support/files.ts";

const MAX_TEXT_BYTES = MEGABYTE / 2;

/** The real path of something in `folder`. Neither `..` nor a link leads out of it. */
export async function pathInside(folder: string, path: string): Promise<string> {
  const real = await realpath(resolve(folder, path)).catch(() => undefined);
  if (real === undefined || !isInside(await realpath(folder), real))
    throw new InputError(`There is no ${path} inside ${folder}`);
  return real;
}

export async function readWorkspaceText(workspace: string, path: string): Promise<string> {
  const file = await pathInside(workspace, path);
  requireFile(file, MAX_TEXT_BYTES);
  return new TextDecoder().decode(await readFile(file)).replaceAll("\r\n", "\n");
}

/** What a folder of the workspace holds, as sorted paths from the workspace. Empty when there is no such folder. */
export async function listFolder(workspace: string, folder = ""): Promise<string[]> {
  const names = await readdir(join(workspace, folder)).catch((): string[] => []);
  return names.toSorted().map((name) => (folder ? `${folder}/${name}` : name));
}

/** The one of `paths` that is `wanted`, in any letter case. */
export function findPath(paths: string[], wanted: string): string | undefined {
  return paths.includes(wanted) ? wanted : paths.find((path) => path.toLowerCase() === wanted.toLowerCase());
}
