import type { ImageBlock } from "../../domain/engine/messages.ts";
import { MAX_INPUT_CHARS } from "../../domain/projection/limits.ts";
import { IMAGE_LIMITS } from "../../domain/settings/choices.ts";
import { formatCount, sum } from "../../support/basics.ts";
import { formatBytes } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";

/** Refuses a message that is empty or past a limit. */
export function requireSendable(text: string, images: ImageBlock[]): void {
  if (text.trim() === "") throw new InputError("The message is empty");
  if (text.length > MAX_INPUT_CHARS)
    throw new InputError(`The message is longer than Codex's limit of ${formatCount(MAX_INPUT_CHARS)} characters`);
  if (images.length > IMAGE_LIMITS.perMessage)
    throw new InputError(`A message takes at most ${IMAGE_LIMITS.perMessage} images`);
  if (sum(images, ({ data }) => Buffer.byteLength(data, "base64")) > IMAGE_LIMITS.bytesPerMessage)
    throw new InputError(`A message takes at most ${formatBytes(IMAGE_LIMITS.bytesPerMessage)} of images`);
}
