import { randomBytes } from "node:crypto";
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { rolloutLine, writeSession } from "./sessions.ts";

/** Of a photo of 750 KB, in base64. */
export const PHOTO_BYTES = 1_024_000;

/** A JPEG is as good as random. */
const photo = (): string => randomBytes((PHOTO_BYTES * 3) / 4).toString("base64");

export function writePhotoSession(path: string, count: number): Promise<string> {
  function* entries(): Generator<object> {
    for (let index = 0; index < count; index += 1) {
      const content = [
        { type: "text", text: `What is in photo ${index}?` },
        { type: "image", mimeType: "image/jpeg", data: photo() },
      ];
      const reply = { role: "assistant", content: [{ type: "text", text: `A harbour, seen from pier ${index}.` }] };
      yield { type: "message", id: `u${index}`, message: { role: "user", content } };
      yield { type: "message", id: `a${index}`, message: reply };
    }
  }
  return writeSession(path, entries());
}

/** So many that a compaction's line is over the limit with them. */
const KEPT_PHOTOS = 80;

/** Each turn has a photo, and each compaction keeps the newest, so the file has every photo twice. */
export async function writePhotoRollout(path: string, count: number): Promise<string> {
  const image = { type: "input_image", image_url: `data:image/jpeg;base64,${photo()}` };
  const said = (role: string, text: string, ...images: object[]): object => ({
    type: "message",
    role,
    content: [{ type: "input_text", text }, ...images],
  });
  function* lines(): Generator<string> {
    yield rolloutLine("session_meta", { id: "bench" });
    const prompts: object[] = [];
    for (let index = 0; index < count; index += 1) {
      const prompt = { ...said("user", `What is in photo ${index}?`, image), id: `msg_${index}` };
      yield rolloutLine("event_msg", { type: "task_started" });
      yield rolloutLine("response_item", prompt);
      yield rolloutLine("response_item", said("assistant", `A harbour, seen from pier ${index}.`));
      yield rolloutLine("event_msg", { type: "task_complete" });
      if (prompts.push(prompt) < KEPT_PHOTOS && index < count - 1) continue;
      const message = `Photos of a harbour, up to pier ${index}.`;
      yield rolloutLine("compacted", { message, replacement_history: [...prompts.splice(0), said("user", message)] });
    }
  }
  await pipeline(lines, createWriteStream(path));
  return path;
}
