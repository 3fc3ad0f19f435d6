import { z } from "zod";
import { digest, parseRecord } from "../../support/values.ts";
import type { ResetReason, TranscriptDelta, VisibleEntry } from "./contract.ts";

export const deltaRequestShape = z.object({
  cursor: z.string().optional(),
  maxMessages: z.int().min(1).max(10_000).default(1000),
  maxBytes: z
    .int()
    .min(1)
    .max(2 ** 26)
    .default(1_000_000),
});

/** After how many messages it stands, and the last of them. */
const cursorShape = z.object({
  version: z.literal(1),
  sessionId: z.string(),
  count: z.int().min(0),
  anchor: z.object({ entryId: z.string(), digest: z.string() }).optional(),
});
type Cursor = z.infer<typeof cursorShape>;

function cursorAfter(sessionId: string, count: number, last?: VisibleEntry): string {
  const anchor = last && { entryId: last.entryId, digest: digest(last.message) };
  return Buffer.from(JSON.stringify({ version: 1, sessionId, count, anchor } satisfies Cursor)).toString("base64url");
}

function faultOf({ count, anchor }: Cursor, all: VisibleEntry[]): ResetReason | undefined {
  if (!anchor) return undefined;
  const at = all.findIndex(({ entryId }) => entryId === anchor.entryId);
  if (at < 0) return "anchor_missing";
  if (at !== count - 1) return "anchor_moved";
  return digest(all[at]?.message) === anchor.digest ? undefined : "generation_mismatch";
}

/** The next page of a transcript, as the SDK's `readSessionTranscriptVisibleMessageDelta` gives it. */
export function deltaOf(
  sessionId: string,
  all: VisibleEntry[],
  { cursor: given, maxMessages, maxBytes }: z.infer<typeof deltaRequestShape>,
): TranscriptDelta {
  const start = cursorAfter(sessionId, 0);
  const { data: cursor } = cursorShape.safeParse(parseRecord(Buffer.from(given ?? start, "base64url").toString()));
  if (!cursor) return { kind: "reset", cursor: start, reason: "invalid_cursor" };
  const reason = cursor.sessionId === sessionId ? faultOf(cursor, all) : "scope_mismatch";
  if (reason) return { kind: "reset", cursor: start, reason };

  const entries: VisibleEntry[] = [];
  let [serializedBytes, bytes] = [0, 0];
  for (const entry of all.slice(cursor.count, cursor.count + maxMessages)) {
    bytes = Buffer.byteLength(JSON.stringify(entry));
    if (serializedBytes + bytes > maxBytes) break;
    serializedBytes += bytes;
    entries.push(entry);
  }
  const count = cursor.count + entries.length;
  const hasMore = count < all.length;
  const page = { cursor: cursorAfter(sessionId, count, all[count - 1]), entries, hasMore, serializedBytes };
  return { kind: "page", ...page, ...(hasMore && entries.length === 0 && { requiredBytes: bytes }) };
}
