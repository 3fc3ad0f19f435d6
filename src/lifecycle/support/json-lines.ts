import { createReadStream } from "node:fs";
import { open, rm, truncate, type FileHandle } from "node:fs/promises";
import { splitLines } from "./lines.ts";
import { parseRecord } from "./values.ts";

/** A JSONL file's non-blank lines, numbered from 1. One that is not a JSON object has no `record`. */
export async function* readJsonLines(file: string): AsyncGenerator<{ line: number; record?: Record<string, unknown> }> {
  let line = 0;
  for await (const text of splitLines(createReadStream(file))) {
    line += 1;
    if (text.trim() !== "") yield { line, record: parseRecord(text) };
  }
}

/** Appends all of `records` or none. A new file begins with `header`. */
export async function appendJsonLines(file: string, header: object, records: object[]): Promise<void> {
  await using handle = await open(file, "a+");
  const { size } = await handle.stat();
  const lines = (size === 0 ? [header, ...records] : records).map((record) => `${JSON.stringify(record)}\n`);
  try {
    await handle.appendFile(((await endsMidLine(handle, size)) ? "\n" : "") + lines.join(""));
  } catch (error) {
    await (size === 0 ? rm(file) : truncate(file, size));
    throw error;
  }
}

/** A crash can leave half a line, which would swallow the next one. */
async function endsMidLine(handle: FileHandle, size: number): Promise<boolean> {
  return size > 0 && (await handle.read(Buffer.alloc(1), 0, 1, size - 1)).buffer.toString() !== "\n";
}
