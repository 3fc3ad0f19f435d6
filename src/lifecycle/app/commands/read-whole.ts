import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { FollowedFile } from "../../formats/followed-file.ts";
import type { OpenFile } from "../../formats/opened.ts";
import { recordingFileIn } from "../../runtime/store/store.ts";
import { sessionsDirIn, snapshotsDirIn } from "../../support/installation.ts";

export interface FileOptions {
  session?: string;
  pair?: string | string[];
}

export interface Surroundings {
  home: string;
  signal?: AbortSignal;
}

/** A stored session is read from a copy of its recording, so it can be open in the window meanwhile. */
export function fileOrRecording(name: string, home: string): string {
  const recording = recordingFileIn(existsSync(name) ? name : join(sessionsDirIn(home), name));
  return existsSync(recording) ? recording : name;
}

/** Nothing else needs a command's thread, so the file is read on it, with no manager and no worker. */
export async function readWhole<T>(
  path: string,
  { session, pair = [] }: FileOptions,
  { home, signal }: Surroundings,
  report: (file: OpenFile) => T | Promise<T>,
): Promise<T> {
  const request = { path: resolve(path), session, pairedWith: [pair].flat().map((each) => resolve(each)) };
  await using followed = new FollowedFile(request, snapshotsDirIn(home), signal);
  return await report(await followed.readAll());
}
