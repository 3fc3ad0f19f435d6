import { createReadStream } from "node:fs";
import { open, rm, truncate, type FileHandle } from "node:fs/promises";
import { splitLines } from "./lines.ts";
import { parseRecord } from "./values.ts";

/** An imported history is written in pieces, and is never in memory a second time. */
const WRITE_CHARS = 256 * 1024;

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
  try {
    let text = (await endsMidLine(handle, size)) ? "\n" : "";
    for (const record of size === 0 ? [header, ...records] : records) {
      if (text.length > WRITE_CHARS) {
        await handle.appendFile(text);
        text = "";
      }
      text += `${JSON.stringify(record)}\n`;
    }
    await handle.appendFile(text);
  } catch (error) {
    await (size === 0 ? rm(file) : truncate(file, size));
    throw error;
  }
}

/** A crash can leave half a line, which would swallow the next one. */
async function endsMidLine(handle: FileHandle, size: number): Promise<boolean> {
  return size > 0 && (await handle.read(Buffer.alloc(1), 0, 1, size - 1)).buffer.toString() !== "\n";
}
