import { crc32 } from "node:zlib";
import { fieldsOf } from "../support/values.ts";
import type { ItemKind } from "./codex/conventions.ts";
import { blocksOf, fullTextOf, isSummary, outlineOf, type AgentMessage, type Outline } from "./engine/messages.ts";

/** All that a rule can know of a message, or of a thread's item, without reading it. */
export interface Sized extends Outline {
  kind: ItemKind;
  /** Of its readable text, in UTF-8. */
  bytes: number;
  /** What the provider's counts grew by when it was added. */
  tokens?: number;
  /** Of a result, the tool that gave it. */
  tool?: string;
  /** Recognises it in a history that was written out anew. */
  key?: string | number;
  /** Of a prompt's text, since Codex 0.154 gives the prompts that it keeps new ids. */
  checksum?: number;
  /** The size of each image in it, as it is encoded. */
  images?: number[];
  /** For each of `calls`, a number that equal calls share. */
  callPrints?: number[];
  // A transcript's index has the next three, to spare reading it.
  /** The size of its `calls`. */
  callBytes?: number;
  /** Of a prompt, a number that equal texts share. */
  textPrint?: number;
  /** It is a reply that ended in an error, or a result that `tellsOfFailure`. */
  hasFailed?: boolean;
  /** When it was written down, in a file. */
  time?: number;
  /** When a prompt was sent, by its own word. A copy of it has the same. */
  sentAt?: number;
  /** In a thread's prompt, the context that OpenClaw projected before the user's words. */
  projection?: { bytes: number; endsInPrompt?: boolean };
  /** It is in the transcript, but no model gets it. */
  isExcluded?: boolean;
  /** A reply that failed or was stopped. OpenClaw keeps it in the history, and leaves it out of later requests. */
  isAbandoned?: boolean;
  /** Its text has half of a surrogate pair. */
  isMalformed?: boolean;
}

/** As one pattern, this takes several times as long. */
export const tellsOfFailure = (result: string): boolean =>
  /^(?:\w+ ){0,3}(?:error|failed)\b/i.test(result) || /exit(?:ed with)?[ _]code"?:? ?[1-9]/i.test(result);
/** Results are compared only up to this size, unless their calls are the same. */
export const SHORT_RESULT_BYTES = 4000;

const PRINTED_CHARS = 256;
/** A number that is no larger takes no memory of its own. */
const SMALL = 0x3fff_ffff;

/** This runs for each call of a huge file, so of a long text it takes only the length and the start. */
export function printOf(value: unknown, seed = 0): number {
  if (typeof value !== "object" || value === null) {
    const text = String(value);
    return (crc32(text.slice(0, PRINTED_CHARS), seed) + text.length) & SMALL;
  }
  let print = seed;
  for (const key of Object.keys(value))
    print = (print + printOf((value as Record<string, unknown>)[key], key.length)) & SMALL;
  return print;
}

/** Stands for an image's data in a long line of a file. */
export const leftOutNote = (bytes: number): string => `[${bytes} bytes left out]`;
const LEFT_OUT = /^(data:[^,]{0,64},)?\[(\d+) bytes left out\]$/;

/** Of an image's data or data URL as it is in its file, also where it was left out. */
export function sizeOfImage(data: string): number {
  const note = data.endsWith("]") ? LEFT_OUT.exec(data) : null;
  return note ? (note[1]?.length ?? 0) + Number(note[2]) : data.length;
}

function imageSizeOf(part: unknown): number | undefined {
  const fields = fieldsOf(part);
  const encoded = fields.type === "image" ? fields.data : fields.type === "input_image" ? fields.image_url : undefined;
  return typeof encoded === "string" ? sizeOfImage(encoded) : undefined;
}

/** Of a message or a thread's item. Undefined where it has none. */
export function imageSizesIn(holder: object): number[] | undefined {
  const fields = holder as Record<string, unknown>;
  const parts = fields.content ?? fields.output;
  if (!Array.isArray(parts) || !parts.some((part) => imageSizeOf(part) !== undefined)) return undefined;
  return parts.flatMap((part) => imageSizeOf(part) ?? []);
}

export const callPrintsOf = (message: AgentMessage): number[] =>
  blocksOf(message)
    .filter((block) => block.type === "toolCall")
    .map((call) => printOf(call.arguments, call.name.length));

export function sizedOf(message: AgentMessage): Sized {
  const outline = outlineOf(message);
  return {
    ...outline,
    kind: isSummary(message) ? "summary" : "conversation",
    bytes: Buffer.byteLength(fullTextOf(message)),
    tool: message.toolName,
    images: imageSizesIn(message),
    callPrints: outline.calls && callPrintsOf(message),
  };
}
