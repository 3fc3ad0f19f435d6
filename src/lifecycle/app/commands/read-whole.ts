import { resolve } from "node:path";
import { FollowedFile } from "../../formats/followed-file.ts";
import type { OpenFile } from "../../formats/opened.ts";
import { snapshotsDirIn } from "../../support/installation.ts";

export interface FileOptions {
  session?: string;
  pair?: string | string[];
}

export interface Surroundings {
  home: string;
  signal?: AbortSignal;
}

/** Nothing else needs a command's thread, so the file is read on it, with no manager and no worker. */
export async function readWhole<T>(
  path: string,
  { session, pair = [] }: FileOptions,
  { home, signal }: Surroundings,
  report: (file: OpenFile) => T,
): Promise<T> {
  const request = { path: resolve(path), session, pairedWith: [pair].flat().map((each) => resolve(each)) };
  await using followed = new FollowedFile(request, snapshotsDirIn(home), signal);
  return report(await followed.readAll());
}
