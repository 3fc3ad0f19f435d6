import { leftOutNote, sizeOfImage } from "../../domain/sized.ts";
import { sum } from "../../support/basics.ts";

// Images are nearly all the bytes of a huge file, and nothing that is said about a conversation needs their pixels.

/** A quote inside a string is escaped, so this can only be a field of its own, or an item of a list. */
const IMAGE_START =
  /(?:"data": ?"|(?:"(?:image_url|url|data)":|[[,]) ?"data:image\/[\w+.-]{1,40};base64,)(?=[\w+/]{256})/;
/** Text is searched in shorter blocks than an image is passed over in, since most of a block would be the image. */
const SEARCHED_BYTES = 8192;
const MAX_START_CHARS = 512;

type BlockAt = (offset: number, atMost?: number) => Buffer;

/** Of all the images in a record, as OpenClaw or Codex writes them. */
export function imageBytesIn(value: unknown): number {
  if (typeof value === "string") return value.startsWith("data:image/") ? sizeOfImage(value) : 0;
  if (typeof value !== "object" || value === null) return 0;
  if (Array.isArray(value)) return sum(value, imageBytesIn);
  const fields = value as Record<string, unknown>;
  if (fields.type === "image" && typeof fields.data === "string") return sizeOfImage(fields.data);
  return sum(Object.values(fields), imageBytesIn);
}

/**
 * A line with a note in place of each image's data, made without ever holding all of it. `blockAt` gives some of
 * the line from an offset, and nothing past its end. Undefined when more than `limit` is left even so.
 */
export function withoutImages(blockAt: BlockAt, limit: number): Buffer | undefined {
  const pieces: Buffer[] = [];
  let [offset, size] = [0, 0];
  for (let block = blockAt(0, SEARCHED_BYTES); block.length > 0; block = blockAt(offset, SEARCHED_BYTES)) {
    const mayHaveImage = block.includes('"data"') || block.includes("data:image/");
    const image = mayHaveImage ? IMAGE_START.exec(block.toString("latin1")) : null;
    // An image may begin where the block ends, so its end is looked at again.
    const sure = block.length > MAX_START_CHARS ? block.length - MAX_START_CHARS : block.length;
    const length = image ? image.index + image[0].length : sure;
    if ((size += length) > limit) return undefined;
    pieces.push(Buffer.from(block.subarray(0, length)));
    offset += length;
    if (!image) continue;
    const end = endOfData(blockAt, offset);
    pieces.push(Buffer.from(leftOutNote(end - offset)));
    offset = end;
  }
  return Buffer.concat(pieces);
}

/** Base64 has neither a quote nor a backslash. */
function endOfData(blockAt: BlockAt, start: number): number {
  for (let offset = start; ;) {
    const block = blockAt(offset);
    const ends = [block.indexOf('"'), block.indexOf("\\")].filter((at) => at >= 0);
    if (ends.length > 0 || block.length === 0) return offset + Math.min(block.length, ...ends);
    offset += block.length;
  }
}
