import { readFile } from "node:fs/promises";
import { fileTypeFromBuffer } from "file-type";
import type { ImageBlock } from "../../domain/engine/messages.ts";
import { IMAGE_LIMITS, IMAGE_TYPES } from "../../domain/settings/choices.ts";
import { formatBytes } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";
import { requireFile } from "../../support/files.ts";

/** The type comes from the content, so nothing but an image passes for one. */
export async function toImage(bytes: Buffer, name: string): Promise<ImageBlock> {
  if (bytes.length > IMAGE_LIMITS.bytes)
    throw new InputError(`${name} is larger than the limit of ${formatBytes(IMAGE_LIMITS.bytes)}`);
  const detected = await fileTypeFromBuffer(bytes);
  const mimeType = IMAGE_TYPES.find((type) => type === detected?.mime);
  if (!mimeType) throw new InputError(`${name} is not a PNG, JPEG, GIF or WebP image`);
  return { type: "image", mimeType, data: bytes.toString("base64") };
}

export async function readImage(file: string): Promise<ImageBlock> {
  requireFile(file, IMAGE_LIMITS.bytes);
  return toImage(await readFile(file), file);
}
