import type { Item } from "../index/file-index.ts";
import type { FileStatus } from "../index/status.ts";
// A file's index as data that can be stored. Its lists and items are shared between events, and its texts are read on demand.

/** An object, a list or an item, by its place; what a function returns, by its id; or the items that a doubt covers. */
export type GraphLink =
  | { node: number }
  | { item: number }
  | { payload: number }
  | { covers: [from: number, to: number][] };

/** Those of an item that need no change. An importer may keep more in its own. */
export const ITEM_FIELDS = [
  "role",
  "calls",
  "answers",
  "isEmpty",
  "kind",
  "bytes",
  "tokens",
  "tool",
  "images",
  "time",
  "sentAt",
  "projection",
  "isExcluded",
  "isAbandoned",
  "isMalformed",
  "begins",
] as const satisfies (keyof Item)[];

export type StoredItem = Pick<Item, (typeof ITEM_FIELDS)[number] | "key" | "checksum" | "callPrints"> & {
  /** The ids of its payloads. */
  message: number;
  threadItem?: number;
};

export type KeptStatus = Pick<
  FileStatus,
  "conversationId" | "messageCount" | "contextMessageCount" | "warnings" | "cannotShow" | "estimated" | "watched"
>;

/** It is the payload with this id. */
export const INDEX_ID = 0;

export interface IndexGraph {
  status: KeptStatus;
  items: StoredItem[];
  /** The first is the list of events. */
  nodes: object[];
  /** The ids of payloads. */
  around: Record<"gateway" | "promptReport" | "saidBefore", number>;
}
