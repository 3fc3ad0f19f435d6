import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Sized } from "../../domain/sized.ts";
import { clipped, plural, sum } from "../../support/basics.ts";
import { formatBytes } from "../../support/bytes.ts";
import { wordsOf } from "../context/messages.ts";

const QUOTED_CHARS = 60;
const LISTED = 10;

export function quote(text: string): string {
  return `“${clipped(text.trim(), QUOTED_CHARS).replace(/\s+/g, " ")}”`;
}

export const describeMessage = (message: AgentMessage | undefined): string =>
  message ? `${message.role} ${quote(wordsOf(message))}` : "";

export const describeTurns = (first: number, last: number): string =>
  first === last ? `turn ${last}` : `turns ${first} to ${last}`;

export function describeSize({ bytes, images }: Pick<Sized, "bytes" | "images">): string {
  return images ? `${plural(images.length, "image")} of ${formatBytes(sum(images, Number))}` : formatBytes(bytes);
}

/** The first few of `items`, as a finding's evidence. */
export function listed<T>(items: T[], line: (item: T) => string): string[] {
  const more = items.length - LISTED;
  return [...items.slice(0, LISTED).map(line), ...(more > 0 ? [`and ${plural(more, "other")}`] : [])];
}

/** A message without the counts, times and ids in which its repeats differ. */
export const kindOfMessage = (message: string): string =>
  message.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? "" : word));
