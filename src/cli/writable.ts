import { accessSync, constants, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError, messageOf } from "../lifecycle/support/errors.ts";

/** Asked before the work, whose result would otherwise be lost. */
export function requireWritable(file: string): void {
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new Error("it is a folder");
    accessSync(dirname(resolve(file)), constants.W_OK);
  } catch (error) {
    throw new InputError(`${file} cannot be written: ${messageOf(error)}`);
  }
}
