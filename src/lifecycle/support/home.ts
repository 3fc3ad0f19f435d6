import { accessSync, constants, mkdirSync } from "node:fs";
import { causeOf, InputError } from "./errors.ts";

/** Makes a folder of Turnscope's home, for the user alone, and refuses one that cannot be written to. */
export function requireDataFolder(dir: string): void {
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    accessSync(dir, constants.W_OK);
  } catch (error) {
    throw new InputError(
      `Turnscope cannot keep its data in ${dir}: ${causeOf(error)}. Set TURNSCOPE_HOME to another folder.`,
    );
  }
}
