import type { Usage } from "../../domain/engine/contract.ts";
import {
  blocksOf,
  isSummaryText,
  outlineOf,
  type AgentMessage,
  type ContentBlock,
  type Outline,
} from "../../domain/engine/messages.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import { callPrintsOf, imageSizesIn, sizeOfImage } from "../../domain/sized.ts";
import { isCommandReply, RUN_FAILED, THREAD_COMPACTED } from "../../domain/turn/command-messages.ts";
import type { TurnStatus } from "../../domain/turn/outcome.ts";
import { sum } from "../../support/basics.ts";
import { fieldsOf, isRecord } from "../../support/values.ts";
import { countOf, type Item, type ItemSource } from "../index/file-index.ts";
import type { Fields, LineRange } from "../index/line-file.ts";
import { messageOfEntry, type Entry } from "../transcript/entries.ts";
import type { Link } from "../transcript/tree.ts";
import { PRUNING } from "./pruning.ts";
import { wakeRoleOf, type WakeRole } from "./wakes.ts";

export interface Reply {
  status: TurnStatus;
  provider?: string;
  model?: string;
  usage?: Usage;
  /** The size of the request that it answers, where the provider's counts can be trusted for that. */
  counted?: number;
  /** The provider compacted the context while it wrote this. */
  isCompacted?: true;
}

/** A session's entry in the index. `role` is empty for one that is no message. */
export interface Node extends Item, Link {
  /** Of an assistant's message, or of OpenClaw's note that none came. */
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
const STATUSES = new Map<unknown, TurnStatus>([
  ["error", "failed"],
  ["aborted", "interrupted"],
]);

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
    sentAt: role === "user" ? message?.timestamp : undefined,
    isMalformed: blocks.some(isMalformed),
    isExcluded: message?.excludeFromContext === true || note !== undefined,
    reply: message?.role === "assistant" ? replyOf(message) : undefined,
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
  if (message.customType === RUN_FAILED) node.reply = { status: "failed" };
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

function replyOf({
  stopReason,
  provider,
  model,
  usage: counts,
  idempotencyKey: key,
  providerReplay,
}: AgentMessage): Reply {
  const usage = isRecord(counts) ? usageOf(counts) : undefined;
  // A mirrored reply has the sum of its turn's calls. One without any output was not counted in full.
  const isOneCall = usage && usage.output > 0 && !MIRROR_KEY.test(String(key));
  const lastCall = countOf(fieldsOf(fieldsOf(counts).contextUsage).promptTokens);
  return {
    status: STATUSES.get(stopReason) ?? "completed",
    provider: typeof provider === "string" ? provider : undefined,
    model: typeof model === "string" ? model : undefined,
    usage,
    counted: lastCall || (isOneCall ? promptTokens(usage) : undefined),
    ...(String(fieldsOf(providerReplay).type).endsWith("-compaction") && { isCompacted: true }),
  };
}

function usageOf({ input, output, cacheRead, cacheWrite }: Fields): Usage | undefined {
  const usage = {
    input: countOf(input),
    output: countOf(output),
    cacheRead: countOf(cacheRead),
    cacheWrite: countOf(cacheWrite),
    total: 0,
  };
  usage.total = promptTokens(usage) + usage.output;
  return promptTokens(usage) > 0 ? usage : undefined;
}
