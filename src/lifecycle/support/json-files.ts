import { readFileSync } from "node:fs";
import JSON5 from "json5";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { MEGABYTE } from "./bytes.ts";
import { InputError, messageOf } from "./errors.ts";
import { requireFile } from "./files.ts";
import { requireShallow } from "./nesting.ts";
import { parseInput } from "./validation.ts";

const MAX_BYTES = 16 * MEGABYTE;
const versioned = z.looseObject({ version: z.int() });
const UTF8 = new TextDecoder("utf-8", { fatal: true });
const PARSERS = { JSON, JSON5 };

/** UTF-8, with or without a BOM. */
function decode(bytes: Buffer, file: string, syntax: keyof typeof PARSERS): unknown {
  let value: unknown;
  try {
    value = PARSERS[syntax].parse(UTF8.decode(bytes));
  } catch (error) {
    throw new InputError(`${file} is not ${syntax} in UTF-8: ${messageOf(error).replace("JSON5: ", "")}`);
  }
  requireShallow(value, file);
  return value;
}

/** Reads a file that a person wrote. */
export const readJson5 = async <T>(file: string, schema: z.ZodType<T>): Promise<T> =>
  parseInput(schema, readJson5Sync(file), file);

export function readJson5Sync(file: string): unknown {
  requireFile(file, MAX_BYTES);
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new InputError(`${file} cannot be read: ${messageOf(error)}`);
  }
  return decode(bytes, file, "JSON5");
}

/**
 * Reads one of our own files, refusing a format that only a later release knows. A launch reads hundreds, which take
 * many times as long through the thread pool or as JSON5.
 */
export function readVersioned<T>(
  file: string,
  version: number,
  schema: z.ZodType<T>,
  syntax: keyof typeof PARSERS = "JSON5",
): T {
  requireFile(file, MAX_BYTES);
  return parseVersioned(decode(readFileSync(file), file, syntax), file, version, schema);
}

export function parseVersioned<T>(content: unknown, file: string, version: number, schema: z.ZodType<T>): T {
  const { version: stored } = parseInput(versioned, content, file);
  if (stored > version) throw new InputError(`${file} was written by a newer Turnscope (format ${stored})`);
  return parseInput(schema, content, file);
}

export async function writeVersioned(file: string, version: number, value: object, mode?: number): Promise<void> {
  await writeFileAtomic(file, `${JSON.stringify({ version, ...value }, undefined, 2)}\n`, { mode });
}
