import { readFile } from "node:fs/promises";
import { fileTypeFromBuffer } from "file-type";
import type { ImageBlock } from "../engine/messages.ts";
import { IMAGE_TYPES } from "../session/choices.ts";
import { InputError } from "../support/errors.ts";
import { MEGABYTE, requireFile } from "../support/files.ts";

const MAX_IMAGE_BYTES = 20 * MEGABYTE;

/** The type comes from the content, so nothing but an image passes for one. */
export async function toImage(bytes: Buffer, name: string): Promise<ImageBlock> {
  if (bytes.length > MAX_IMAGE_BYTES)
    throw new InputError(`${name} is larger than the limit of ${MAX_IMAGE_BYTES / MEGABYTE} MB`);
  const detected = await fileTypeFromBuffer(bytes);
  const mimeType = IMAGE_TYPES.find((type) => type === detected?.mime);
  if (!mimeType) throw new InputError(`${name} is not a PNG, JPEG, GIF or WebP image`);
  return { type: "image", mimeType, data: bytes.toString("base64") };
}

export async function readImage(file: string): Promise<ImageBlock> {
  await requireFile(file, MAX_IMAGE_BYTES);
  return toImage(await readFile(file), file);
}
