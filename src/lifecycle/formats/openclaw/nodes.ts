import type { CallRecord } from "../../domain/calls.ts";
import {
  blocksOf,
  fullTextOf,
  isAbandoned,
  isSummaryText,
  outlineOf,
  textOf,
  type AgentMessage,
  type ContentBlock,
  type Outline,
} from "../../domain/engine/messages.ts";
import { callPrintsOf, imageSizesIn, SHORT_RESULT_BYTES, sizeOfImage, tellsOfFailure } from "../../domain/sized.ts";
import { isCommandReply, RUN_FAILED, THREAD_COMPACTED } from "../../domain/turn/command-messages.ts";
import { kindOfTurn } from "../../domain/turn/origin.ts";
import { sum } from "../../support/basics.ts";
import { fieldsOf, isRecord } from "../../support/values.ts";
import { callIdFrom } from "../index/calls.ts";
import type { Item, ItemSource } from "../index/file-index.ts";
import type { Fields, LineRange } from "../index/line-file.ts";
import { messageOfEntry, type Entry } from "../transcript/entries.ts";
import type { Link } from "../transcript/tree.ts";
import { PRUNING } from "./pruning.ts";
import { replyOf, type Reply } from "./replies.ts";
import { wakeRoleOf, type WakeRole } from "./wakes.ts";

/** A session's entry in the index. `role` is empty for one that is no message. */
export interface Node extends Item, Link {
  /** Of an assistant's message, of OpenClaw's note that none came, or of a summary that says what it cost. */
  reply?: Reply;
  /** Codex's ids for the turn that it is of. */
  threadId?: string;
  turnId?: string;
  /** What OpenClaw wrote by itself: a command's answer, a copy of what it delivered, or a note of a change to the context. */
  note?: "answer" | "delivery" | "pruning" | "thread-compacted";
  wake?: WakeRole;
}

const NO_MESSAGE: Outline = { role: "", isEmpty: true };
const MIRROR_KEY = /^codex-app-server:([^:]+):([^:]+)/;
const PROMPT_IDENTITY = /^([^:]+):prompt$/;

export function nodeOf(entry: Entry, place: LineRange, source: ItemSource, previous: Node | undefined): Node {
  const { type, id, parentId } = entry;
  const message = messageOfEntry(entry);
  const blocks = message ? blocksOf(message) : [];
  const [first] = blocks;
  const { role, calls, answers, isEmpty } = message ? outlineOf(message) : NO_MESSAGE;
  const isSummary = role.endsWith("Summary") || (first?.type === "text" && isSummaryText(first.text));
  const note = entry.customType === PRUNING ? "pruning" : message && noteIn(message);
  const node: Node = {
    source,
    start: place.start,
    length: place.length,
    position: place.position,
    type,
    id,
    // Sharing the string saves memory on nearly every line.
    parentId: previous && parentId === previous.id ? previous.id : parentId,
    role,
    kind: isSummary ? "summary" : "conversation",
    bytes: sum(blocks, sizeOf),
    time: Date.parse(entry.timestamp) || (previous?.time ?? 0),
    calls,
    answers,
    isEmpty,
    images: message && imageSizesIn(message),
    callPrints: message && calls && callPrintsOf(message),
    callBytes: calls && sum(blocks, (block) => (block.type === "toolCall" ? sizeOf(block) : 0)),
    hasFailed: undefined,
    sentAt: role === "user" ? message?.timestamp : undefined,
    isMalformed: blocks.some(isMalformed),
    isExcluded: message?.excludeFromContext === true || note !== undefined,
    reply: undefined,
  };
  if (type !== "message" || entry.appendMode) {
    const { appendMode, targetId, appendParentId, firstKeptEntryId } = entry;
    Object.assign(node, { appendMode, targetId, appendParentId, firstKeptEntryId });
  }
  if (note) node.note = note;
  if (!message) return node;

  const { threadId, turnId } = codexIdsIn(message);
  const wake = wakeRoleOf(message);
  if (threadId) node.threadId = threadId;
  if (turnId) node.turnId = turnId;
  if (wake) node.wake = wake;
  if (role === "user") node.begins = kindOfTurn(textOf(message));
  if (typeof message.toolName === "string") node.tool = message.toolName;
  if (role === "toolResult" && node.bytes <= SHORT_RESULT_BYTES)
    node.hasFailed = message.isError === true || tellsOfFailure(fullTextOf(message));
  if (isAbandoned(message)) node.isAbandoned = true;
  if (role === "assistant") node.reply = replyOf(message, threadId !== undefined);
  else if (message.customType === RUN_FAILED) node.reply = { status: "failed" };
  else if (isSummary && "usage" in entry) node.reply = replyOf({ usage: entry.usage }, false);
  return node;
}

function codexIdsIn({
  role,
  customType,
  idempotencyKey: key,
  __openclaw: notes,
  details,
}: AgentMessage): Pick<Node, "threadId" | "turnId"> {
  const [, threadId, turnId] = (typeof key === "string" && MIRROR_KEY.exec(key)) || [];
  if (customType === THREAD_COMPACTED) {
    const { threadId: compacted } = { ...fieldsOf(notes), ...fieldsOf(details) };
    return { threadId: typeof compacted === "string" ? compacted : threadId };
  }
  // A turn that fails has no reply, but its prompt names it too.
  const promptOf = role === "user" ? PROMPT_IDENTITY.exec(String(fieldsOf(notes).mirrorIdentity))?.[1] : undefined;
  return { threadId, turnId: turnId ?? promptOf };
}

function noteIn(message: AgentMessage): Node["note"] {
  if (message.customType === THREAD_COMPACTED) return "thread-compacted";
  if (message.model === "delivery-mirror" || isRecord(message.openclawDeliveryMirror)) return "delivery";
  return isCommandReply(message) ? "answer" : undefined;
}

const isMalformed = (block: ContentBlock): boolean => block.type === "text" && !block.text.isWellFormed();

function sizeOf(block: ContentBlock): number {
  if (block.type === "text" || block.type === "toolResult") return block.text?.length ?? 0;
  return block.type === "toolCall" ? block.name.length + sizeOfValue(block.arguments) : 0;
}

/** Near the length of its JSON, and far cheaper. */
function sizeOfValue(value: unknown): number {
  if (typeof value === "string") return sizeOfImage(value) + 3;
  if (typeof value !== "object" || value === null) return 4;
  let size = 2;
  for (const key in value) size += key.length + 3 + sizeOfValue((value as Fields)[key]);
  return size;
}

/** The call that an entry answers, or that wrote its summary. */
export function callOf({ id, time, reply, threadId, role }: Node): CallRecord | undefined {
  if (!reply?.paid) return undefined;
  const { paid, provider, model = "" } = reply;
  const kind = role === "assistant" ? undefined : "compaction";
  return { id: callIdFrom(`${id} ${time}`, paid.usage), at: time, kind, provider, model, sumOf: threadId, ...paid };
}
