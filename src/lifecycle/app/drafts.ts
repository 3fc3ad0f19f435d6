import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { Serial } from "../support/async.ts";

// What is typed in a session's composer and not yet sent. It is in the session's folder, and so goes with that.

const fileIn = (sessionDir: string): string => join(sessionDir, "draft.txt");

export const readDraft = (sessionDir: string): Promise<string> => readFile(fileIn(sessionDir), "utf8").catch(() => "");

const writes = new Serial();

export const keepDraft = (sessionDir: string, text: string): Promise<void> =>
  writes.run(() =>
    text === ""
      ? rm(fileIn(sessionDir), { force: true })
      : writeFileAtomic(fileIn(sessionDir), text, { mode: 0o600, fsync: false }),
  );
