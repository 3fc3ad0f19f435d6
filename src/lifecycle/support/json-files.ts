import { readFile } from "node:fs/promises";
import JSON5 from "json5";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { MEGABYTE } from "./bytes.ts";
import { InputError, messageOf } from "./errors.ts";
import { requireFile } from "./files.ts";
import { requireShallow } from "./nesting.ts";
import { parseInput } from "./validation.ts";

const MAX_JSON5_BYTES = 16 * MEGABYTE;

/** Reads a UTF-8 file that a person wrote: JSON5, so also plain JSON, with or without a BOM. */
export async function readJson5<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  await requireFile(file, MAX_JSON5_BYTES);
  let value: unknown;
  try {
    value = JSON5.parse(new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file)));
  } catch (error) {
    throw new InputError(`${file} is not JSON5 in UTF-8: ${messageOf(error).replace("JSON5: ", "")}`);
  }
  requireShallow(value, file);
  return parseInput(schema, value, file);
}

/** Reads one of our own files, refusing a format that only a later release knows. */
export async function readVersioned<T>(file: string, version: number, schema: z.ZodType<T>): Promise<T> {
  return parseVersioned(await readJson5(file, z.unknown()), file, version, schema);
}

export function parseVersioned<T>(content: unknown, file: string, version: number, schema: z.ZodType<T>): T {
  const { version: stored, ...value } = parseInput(z.looseObject({ version: z.int() }), content, file);
  if (stored > version) throw new InputError(`${file} was written by a newer Turnscope (format ${stored})`);
  return parseInput(schema, value, file);
}

export async function writeVersioned(file: string, version: number, value: object): Promise<void> {
  await writeFileAtomic(file, `${JSON.stringify({ version, ...value }, undefined, 2)}\n`);
}
