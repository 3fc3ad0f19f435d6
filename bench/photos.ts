import { randomBytes } from "node:crypto";
import { writeSession } from "./sessions.ts";

/** Of a photo of 750 KB, in base64. */
export const PHOTO_BYTES = 1_024_000;

/** A JPEG is as good as random. */
export const photo = (): string => randomBytes((PHOTO_BYTES * 3) / 4).toString("base64");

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
