import { inTranscript, type ViewLink } from "../../domain/views/link.ts";
import { sum } from "../../support/basics.ts";
import { formatBytes, MEGABYTE } from "../../support/bytes.ts";
import type { Event, Item } from "./file-index.ts";
import type { LineFile } from "./line-file.ts";

const LISTED_ITEMS = 10;
const KINDS: Record<string, string> = {
  user: "user message",
  assistant: "assistant message",
  reasoning: "reasoning item",
  toolCall: "tool call",
  toolResult: "tool result",
};
/** Below this, nobody wonders. */
export const NOTABLE_BYTES = MEGABYTE;

interface Size {
  bytes: number;
  /** The part of `bytes` that is inline images. */
  imageBytes: number;
}

/** Which items a file's bytes are in. Both lists have the largest first. */
export interface Weight extends Size {
  kinds: (Size & { kind: string })[];
  largest: (Size & { kind: string; turn: number; place: ViewLink })[];
}

export const describeSize = ({ bytes, imageBytes }: Size): string =>
  formatBytes(bytes) + (imageBytes > 0 ? `, of which ${formatBytes(imageBytes)} is images` : "");

const kindOf = ({ kind, role }: Item): string =>
  kind === "instructions" ? "instruction" : (KINDS[role] ?? "other message");

/** From the index alone. `roots` are the steps that stand for `events`. */
export function weigh(files: LineFile[], events: Event[], roots: readonly { id: number }[]): Weight {
  const kinds = new Map<string, Weight["kinds"][number]>();
  const largest: Weight["largest"] = [];
  let turn = 0;

  function add(item: Item, kind: string, placeOf: () => ViewLink): void {
    const [bytes, imageBytes] = [item.length, item.source.lines.imageBytesAt(item)];
    const total = kinds.get(kind) ?? { kind, bytes: 0, imageBytes: 0 };
    total.bytes += bytes;
    total.imageBytes += imageBytes;
    kinds.set(kind, total);
    if (bytes <= (largest[LISTED_ITEMS - 1]?.bytes ?? 0)) return;
    const rank = largest.findLastIndex((other) => other.bytes >= bytes) + 1;
    largest.splice(rank, 0, { kind, turn, bytes, imageBytes, place: placeOf() });
    largest.splice(LISTED_ITEMS);
  }

  events.forEach((event, at) => {
    const id = roots[at]?.id ?? 0;
    if (event.kind === "turn") {
      turn += 1;
      event.items.forEach((item, index, { length }) => add(item, kindOf(item), () => inTranscript(id, index - length)));
    }
    for (const { kind, opening } of event.kind === "turn" ? event.compactions : [event])
      if (kind === "compaction") add(opening, "compaction", () => ({ rootId: id, view: "compaction" }));
  });

  const [bytes, imageBytes] = [sum(files, ({ scanned }) => scanned), sum(files, (file) => file.imageBytes)];
  const known = [...kinds.values()];
  const rest = {
    kind: "other record",
    bytes: bytes - sum(known, (each) => each.bytes),
    imageBytes: imageBytes - sum(known, (each) => each.imageBytes),
  };
  return { bytes, imageBytes, kinds: [...known, rest].toSorted((a, b) => b.bytes - a.bytes), largest };
}
