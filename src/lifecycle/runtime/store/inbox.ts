import { mkdirSync, writeFileSync } from "node:fs";
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Message } from "../../domain/turn/chat.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { parseVersioned } from "../../support/json-files.ts";
import { parseRecord } from "../../support/values.ts";

const FORMAT_VERSION = 1;

const imageShape = z.object({ type: z.literal("image"), mimeType: z.string(), data: z.string() });
const messageShape = z.object({
  text: z.string(),
  images: z.array(imageShape),
  sentAt: z.int(),
  isCommand: z.boolean().optional(),
});

/** Keeps each accepted message on disk until the transcript and the recording are both known to have it. */
export class Inbox {
  readonly #dir: string;
  #lastSentAt = 0;

  constructor(dir: string) {
    this.#dir = dir;
  }

  /** Synchronous, so that nothing overtakes the message. No two get the same `sentAt`, which is how they are known. */
  accept(draft: Omit<Message, "sentAt">): Message {
    const message = { ...draft, sentAt: (this.#lastSentAt = Math.max(Date.now(), this.#lastSentAt + 1)) };
    try {
      mkdirSync(this.#dir, { recursive: true });
      writeFileSync(this.#fileOf(message), JSON.stringify({ version: FORMAT_VERSION, ...message }));
    } catch (error) {
      void this.remove([message]).catch(() => undefined);
      throw new InputError(`The message was not sent, because it could not be saved: ${messageOf(error)}`);
    }
    return message;
  }

  /** Oldest first. */
  async messages(): Promise<Message[]> {
    const names = (await readdir(this.#dir).catch(() => [])).filter((name) => /^\d+\.json$/.test(name));
    const messages: Message[] = [];
    for (const file of names.toSorted().map((name) => join(this.#dir, name))) {
      // A crash can leave half a file, of a message that was never accepted.
      const stored = parseRecord(await readFile(file, "utf8"));
      if (stored) messages.push(parseVersioned(stored, file, FORMAT_VERSION, messageShape));
    }
    return messages;
  }

  /** In order, so that a crash leaves only the newest. */
  async remove(messages: Message[]): Promise<void> {
    for (const message of messages) await rm(this.#fileOf(message), { force: true });
  }

  #fileOf({ sentAt }: Message): string {
    return join(this.#dir, `${sentAt}.json`);
  }
}
