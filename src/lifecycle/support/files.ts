import { lstat, readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import JSON5 from "json5";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { formatBytes } from "./bytes.ts";
import { InputError, messageOf, parseInput } from "./errors.ts";
import { requireShallow } from "./nesting.ts";
import { isRecord } from "./values.ts";

export const MEGABYTE = 2 ** 20;
const MAX_JSON5_BYTES = 16 * MEGABYTE;

/** Refuses a path that is not a readable file of at most `maxBytes`. */
export async function requireFile(file: string, maxBytes: number): Promise<void> {
  const stats = await stat(file).catch((error: NodeJS.ErrnoException) => {
    throw new InputError(error.code === "ENOENT" ? `${file}: no such file` : `${file}: ${error.message}`);
  });
  if (stats.isDirectory()) throw new InputError(`${file} is a folder, not a file`);
  if (stats.size > maxBytes) throw new InputError(`${file} is larger than the limit of ${formatBytes(maxBytes)}`);
}

/** Links are not followed, and what vanishes meanwhile counts as nothing. */
export async function sizeOfFolder(dir: string): Promise<number> {
  let total = 0;
  for (const entry of await readdir(dir, { withFileTypes: true }).catch(() => [])) {
    const path = join(dir, entry.name);
    total += entry.isDirectory() ? await sizeOfFolder(path) : ((await lstat(path).catch(() => undefined))?.size ?? 0);
  }
  return total;
}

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

export function parseRecord(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
