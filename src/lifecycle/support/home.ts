import { accessSync, constants, mkdirSync } from "node:fs";
import { InputError } from "./errors.ts";

const CAUSES: Record<string, string> = {
  EACCES: "you may not write there",
  EPERM: "you may not write there",
  EROFS: "its disk is read-only",
  ENOSPC: "its disk is full",
  EEXIST: "a file is in its place",
  ENOTDIR: "a file is in its place",
};

/** Makes a folder of Turnscope's home, for the user alone, and refuses one that cannot be written to. */
export function requireDataFolder(dir: string): void {
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    accessSync(dir, constants.W_OK);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    const cause = CAUSES[code] ?? message;
    throw new InputError(`Turnscope cannot keep its data in ${dir}: ${cause}. Set TURNSCOPE_HOME to another folder.`);
  }
}
