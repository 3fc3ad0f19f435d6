import { crc32 } from "node:zlib";
import type { CallRecord } from "../../domain/calls.ts";
import {
  blocksOf,
  isAbandoned,
  isSummaryText,
  outlineOf,
  textOf,
  type AgentMessage,
  type ContentBlock,
} from "../../domain/engine/messages.ts";
import { callPrintsOf, imageSizesIn, SHORT_RESULT_BYTES, sizeOfImage, tellsOfFailure } from "../../domain/sized.ts";
import { isCommandReply, RUN_FAILED, THREAD_COMPACTED } from "../../domain/turn/command-messages.ts";
import { kindOfTurn } from "../../domain/turn/origin.ts";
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

const MIRROR_KEY = /^codex-app-server:([^:]+):([^:]+)/;
const PROMPT_IDENTITY = /^([^:]+):prompt$/;

/** Every node has every field, since V8 reads objects of one shape several times faster. */
function blankNodeOf(entry: Entry, place: LineRange, source: ItemSource, previous: Node | undefined): Node {
  const { type, id, parentId } = entry;
  return {
    source,
    start: place.start,
    length: place.length,
    position: place.position,
    type,
    id,
    // Sharing the string saves memory on nearly every line.
    parentId: previous && parentId === previous.id ? previous.id : parentId,
    time: Date.parse(entry.timestamp) || (previous?.time ?? 0),
    role: "",
    kind: "conversation",
    bytes: 0,
    isEmpty: true,
    isExcluded: false,
    isAbandoned: undefined,
    isMalformed: false,
    tokens: undefined,
    images: undefined,
    calls: undefined,
    callPrints: undefined,
    callBytes: undefined,
    answers: undefined,
    tool: undefined,
    hasFailed: undefined,
    sentAt: undefined,
    textPrint: undefined,
    begins: undefined,
    reply: undefined,
    threadId: undefined,
    turnId: undefined,
    note: undefined,
    wake: undefined,
  };
}

export function nodeOf(entry: Entry, place: LineRange, source: ItemSource, previous: Node | undefined): Node {
  const node = blankNodeOf(entry, place, source, previous);
  if (entry.type !== "message" || entry.appendMode) {
    const { appendMode, targetId, appendParentId, firstKeptEntryId } = entry;
    Object.assign(node, { appendMode, targetId, appendParentId, firstKeptEntryId });
  }
  const message = messageOfEntry(entry);
  node.note = entry.customType === PRUNING ? "pruning" : message && noteIn(message);
  node.isExcluded = message?.excludeFromContext === true || node.note !== undefined;
  if (!message) return node;

  noteShape(node, message);
  const { threadId, turnId } = codexIdsIn(message);
  node.threadId = threadId;
  node.turnId = turnId;
  node.wake = wakeRoleOf(message);
  if (node.role === "user") {
    const text = textOf(message);
    node.sentAt = message.timestamp;
    node.textPrint = crc32(text) >> 1;
    node.begins = kindOfTurn(text);
  } else if (node.role === "toolResult") {
    if (previous?.calls && previous.calls[0] === node.answers) node.answers = previous.calls[0];
    if (typeof message.toolName === "string") node.tool = message.toolName;
    if (node.bytes <= SHORT_RESULT_BYTES) node.hasFailed = message.isError === true || tellsOfFailure(textOf(message));
  } else if (node.role === "assistant") {
    node.isAbandoned = isAbandoned(message) || undefined;
    node.hasFailed = message.stopReason === "error";
    node.reply = replyOf(message, threadId !== undefined);
  } else if (message.customType === RUN_FAILED) node.reply = { status: "failed" };
  if (node.kind === "summary" && "usage" in entry) node.reply ??= replyOf({ usage: entry.usage }, false);
  return node;
}

function noteShape(node: Node, message: AgentMessage): void {
  const { role, calls, answers, isEmpty } = outlineOf(message);
  const blocks = blocksOf(message);
  const first = blocks[0];
  node.role = role;
  node.calls = calls;
  node.answers = answers;
  node.isEmpty = isEmpty;
  if (role.endsWith("Summary") || (first?.type === "text" && isSummaryText(first.text))) node.kind = "summary";
  node.images = imageSizesIn(message);
  node.callPrints = calls && callPrintsOf(message);
  for (const block of blocks) {
    const size = sizeOf(block);
    node.bytes += size;
    if (block.type === "toolCall") node.callBytes = (node.callBytes ?? 0) + size;
    if (block.type === "text" && !block.text.isWellFormed()) node.isMalformed = true;
  }
}

function codexIdsIn(message: AgentMessage): Pick<Node, "threadId" | "turnId"> {
  const { idempotencyKey: key, __openclaw: notes } = message;
  const mirrored = typeof key === "string" ? MIRROR_KEY.exec(key) : null;
  if (message.customType === THREAD_COMPACTED) {
    const { threadId } = { ...fieldsOf(notes), ...fieldsOf(message.details) };
    return { threadId: typeof threadId === "string" ? threadId : mirrored?.[1], turnId: undefined };
  }
  // A turn that fails has no reply, but its prompt names it too.
  const identity = message.role === "user" ? fieldsOf(notes).mirrorIdentity : undefined;
  const promptOf = typeof identity === "string" ? PROMPT_IDENTITY.exec(identity)?.[1] : undefined;
  return { threadId: mirrored?.[1], turnId: mirrored?.[2] ?? promptOf };
}

function noteIn(message: AgentMessage): Node["note"] {
  if (message.customType === THREAD_COMPACTED) return "thread-compacted";
  if (message.model === "delivery-mirror" || isRecord(message.openclawDeliveryMirror)) return "delivery";
  return isCommandReply(message) ? "answer" : undefined;
}

function sizeOf(block: ContentBlock): number {
  if (block.type === "text" || block.type === "toolResult") return block.text?.length ?? 0;
  return block.type === "toolCall" ? block.name.length + sizeOfValue(block.arguments) : 0;
}

/** Near the length of its JSON, and far cheaper. */
function sizeOfValue(value: unknown): number {
  if (typeof value === "string") return sizeOfImage(value) + 3;
  if (typeof value !== "object" || value === null) return 4;
  let size = 2;
  for (const key of Object.keys(value)) size += key.length + 3 + sizeOfValue((value as Fields)[key]);
  return size;
}

/** The call that an entry answers, or that wrote its summary. A summary does not name the model that wrote it. */
export function callOf(
  node: Node,
  turn?: Pick<Reply, "provider" | "model">,
  sent?: CallRecord["sent"],
): CallRecord | undefined {
  const { id, time: at, reply, threadId: sumOf, role } = node;
  if (!reply?.paid) return undefined;
  const { paid: usage, billed, isCovered } = reply;
  const { provider, model = "" } = reply.model ? reply : (turn ?? reply);
  const kind = role === "assistant" ? undefined : "compaction";
  return { id: callIdFrom(id, at, usage), at, kind, provider, model, sumOf, usage, billed, isCovered, sent };
}
