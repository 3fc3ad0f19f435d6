import { fullTextOf, type AgentMessage } from "../../domain/engine/messages.ts";
import {
  contextOf,
  entryOfMessage,
  messageOfEntry,
  type Entry,
  type NewEntry,
} from "../../formats/transcript/entries.ts";
import type { SessionFile } from "../../formats/transcript/session-file.ts";
import { activeBranch } from "../../formats/transcript/tree.ts";

const NAMED_LINES = 5;

export interface Damage {
  /** A sentence for each thing that is wrong with the file. */
  faults: string[];
  missing: AgentMessage[];
  /** The file's context, with the missing messages back in their places. */
  repaired: NewEntry[];
}

const stampOf = ({ role, timestamp, toolCallId }: AgentMessage): string => `${role} ${timestamp} ${toolCallId}`;
/** Surest first. The text alone would not do: a recording masks credentials, and an engine may rewrite a message. */
const KEYS = [(message: AgentMessage): string => `${stampOf(message)} ${fullTextOf(message)}`, stampOf];

/** The entry that holds each of the `known` messages, by its position among them. Of equals, the newest is taken. */
function locate(known: AgentMessage[], entries: Entry[]): (Entry | undefined)[] {
  const found = known.map((): Entry | undefined => undefined);
  for (const keyOf of KEYS) {
    const taken = new Set(found);
    const free = entries.filter((entry) => !taken.has(entry));
    const waiting = Map.groupBy(free, (entry) => keyOf(messageOfEntry(entry) ?? { role: "" }));
    for (const [index, message] of [...known.entries()].toReversed())
      found[index] ??= waiting.get(keyOf(message))?.pop();
  }
  return found;
}

function entryFor(message: AgentMessage): NewEntry {
  const { role, summary, tokensBefore } = message;
  const entry = entryOfMessage(message);
  return role === "compactionSummary"
    ? { type: "compaction", timestamp: entry.timestamp, summary, tokensBefore }
    : entry;
}

/** Each missing message goes before the next known one that the context still has. */
function restore(context: Entry[], known: AgentMessage[], missing: Set<AgentMessage>): NewEntry[] {
  const inContext = locate(known, context);
  const ahead = new Map<Entry | undefined, NewEntry[]>();
  let pending: NewEntry[] = [];
  for (const [index, message] of known.entries()) {
    if (missing.has(message)) pending.push(entryFor(message));
    else if (inContext[index]) {
      ahead.set(inContext[index], pending);
      pending = [];
    }
  }
  const end = context.findLastIndex((entry) => ahead.has(entry) || entry.type === "compaction") + 1;
  // A summary leads the context, so what it kept follows it and need not be named.
  const placed = (entry: Entry): NewEntry[] => [...(ahead.get(entry) ?? []), { ...entry, firstKeptEntryId: undefined }];
  return [...context.slice(0, end).flatMap(placed), ...pending, ...context.slice(end).flatMap(placed)];
}

function faultsOf(file: SessionFile | undefined, endsEarly: boolean): string[] {
  if (!file) return ["The file is gone."];
  const { entries, gaps, unreadableEnd } = file;
  const lines = [...gaps.flatMap(({ unreadable }) => unreadable), ...(endsEarly ? unreadableEnd : [])];
  const named = lines.slice(0, NAMED_LINES).join(", ") + (lines.length > NAMED_LINES ? " and more" : "");
  const removed = gaps.filter(({ unreadable }) => unreadable.length === 0).slice(0, NAMED_LINES);
  return [
    ...(lines.length > 0 ? [`Line${lines.length > 1 ? "s" : ""} ${named} cannot be read.`] : []),
    ...removed.map(({ line }) => `An entry is missing before line ${line}.`),
    ...(endsEarly && unreadableEnd.length === 0 ? [`The file ${entries.length > 0 ? "ends early" : "is empty"}.`] : []),
  ];
}

/** A file is sound if its entries link up and it has the newest known message: a plugin may prune it on purpose. */
export function damageIn(file: SessionFile | undefined, known: AgentMessage[]): Damage | undefined {
  const { entries = [], gaps = [] } = file ?? {};
  const endsEarly = locate(known.slice(-1), entries).includes(undefined);
  if (gaps.length === 0 && !endsEarly) return undefined;

  const inFile = locate(known, entries);
  const missing = known.filter((_message, index) => !inFile[index]);
  const context = contextOf(activeBranch(entries)).map(({ entry }) => entry);
  return { faults: faultsOf(file, endsEarly), missing, repaired: restore(context, known, new Set(missing)) };
}
