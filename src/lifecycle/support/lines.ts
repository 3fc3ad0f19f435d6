import { formatBytes, MEGABYTE } from "./bytes.ts";

/** Room for a message with all the images that it may have. */
const MAX_LINE_BYTES = 128 * MEGABYTE;
const LINE_FEED = 0x0a;

/** Splits UTF-8 bytes at line feeds alone: `readline` also splits at U+2028, which is legal inside a JSON string. */
export async function* splitLines(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let unfinished: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    bytes += end === 0 ? chunk.length : chunk.indexOf(LINE_FEED);
    if (bytes > MAX_LINE_BYTES) throw new Error(`a line is longer than the limit of ${formatBytes(MAX_LINE_BYTES)}`);
    if (end > 0) {
      yield* decoder.decode(Buffer.concat([...unfinished, chunk.subarray(0, end - 1)])).split("\n");
      [unfinished, bytes] = [[], chunk.length - end];
    }
    unfinished.push(chunk.subarray(end));
  }
  if (bytes > 0) yield decoder.decode(Buffer.concat(unfinished));
}
