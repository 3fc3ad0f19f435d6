import { readFile } from "node:fs/promises";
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
const PARSERS = { JSON, JSON5 };

/** A file in UTF-8, with or without a BOM. */
async function readValue(file: string, syntax: keyof typeof PARSERS): Promise<unknown> {
  await requireFile(file, MAX_BYTES);
  let value: unknown;
  try {
    value = PARSERS[syntax].parse(new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file)));
  } catch (error) {
    throw new InputError(`${file} is not ${syntax} in UTF-8: ${messageOf(error).replace("JSON5: ", "")}`);
  }
  requireShallow(value, file);
  return value;
}

/** Reads a file that a person wrote. */
export async function readJson5<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  return parseInput(schema, await readValue(file, "JSON5"), file);
}

/** Reads one of our own files, refusing a format that only a later release knows. JSON5 is many times slower. */
export async function readVersioned<T>(
  file: string,
  version: number,
  schema: z.ZodType<T>,
  syntax: keyof typeof PARSERS = "JSON5",
): Promise<T> {
  return parseVersioned(await readValue(file, syntax), file, version, schema);
}

export function parseVersioned<T>(content: unknown, file: string, version: number, schema: z.ZodType<T>): T {
  const { version: stored, ...value } = parseInput(versioned, content, file);
  if (stored > version) throw new InputError(`${file} was written by a newer Turnscope (format ${stored})`);
  return parseInput(schema, value, file);
}

export async function writeVersioned(file: string, version: number, value: object): Promise<void> {
  await writeFileAtomic(file, `${JSON.stringify({ version, ...value }, undefined, 2)}\n`);
}
