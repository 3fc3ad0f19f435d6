import type { Usage } from "../../domain/engine/contract.ts";
import {
  blocksOf,
  isSummaryText,
  outlineOf,
  textOf,
  type AgentMessage,
  type ContentBlock,
  type Outline,
} from "../../domain/engine/messages.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import { callPrintsOf, imageSizesIn, sizeOfImage } from "../../domain/sized.ts";
import { isCommandReply, RUN_FAILED, THREAD_COMPACTED } from "../../domain/turn/command-messages.ts";
import { parseCommand } from "../../domain/turn/commands.ts";
import type { TurnStatus } from "../../domain/turn/outcome.ts";
import { plural, sum } from "../../support/basics.ts";
import { isRecord } from "../../support/values.ts";
import {
  beginTurn,
  countOf,
  historyNow,
  isAnswered,
  opaqueCompaction,
  type Compaction,
  type Event,
  type IndexedFile,
  type Item,
  type ItemSource,
  type Turn,
} from "../index/file-index.ts";
import type { Importer } from "../index/importer.ts";
import { requireFitsTranscript } from "../index/limits.ts";
import type { Fields, LineFile, LineRange } from "../index/line-file.ts";
import { messageAt } from "../index/reading.ts";
import { brokenLinksIn } from "../transcript/broken-links.ts";
import { messageOfEntry, type Entry } from "../transcript/entries.ts";
import { faultInEntry, requireKnownVersion, upgradeEntry } from "../transcript/session-file.ts";
import { activeBranch, keptBy, type Link } from "../transcript/tree.ts";

/** An entry in the index. `role` is empty for one that the model never gets. */
interface Node extends Item, Link {
  isExcluded: boolean;
  /** Of an assistant's message, or of OpenClaw's note that none came. */
  reply?: { status: TurnStatus; provider?: string; model?: string; usage?: Usage };
  turnId?: string;
  /** What OpenClaw wrote by itself: the answer to a command, or its note that Codex compacted a thread. */
  note?: "answer" | { threadId?: string };
}

const NO_MESSAGE: Outline = { role: "", isEmpty: true };
const JOINED =
  "is a second session's header, so the file is two sessions joined, and only one may show: split it before that line";
const HEADLESS = "has no session header before it, so the file may be only the tail of a session";
const MIRROR_KEY = /^codex-app-server:([^:]+):([^:]+)/;
const PROMPT_IDENTITY = /^([^:]+):prompt$/;
const STATUSES = new Map<unknown, TurnStatus>([
  ["error", "failed"],
  ["aborted", "interrupted"],
]);

/** OpenClaw's session JSONL, versions 1 to 4. */
export class SessionImporter implements Importer {
  readonly files: LineFile[];
  readonly threadIds = new Set<string>();
  id?: string;
  readonly #lines: LineFile;
  readonly #source: ItemSource;
  readonly #nodes: Node[] = [];
  #messageCount = 0;
  #hasHeader = false;

  constructor(lines: LineFile) {
    this.files = [lines];
    this.#lines = lines;
    this.#source = { lines, message: (item) => messageOfEntry(this.#entryAt(item)) ?? { role: item.role } };
  }

  get warnings(): string[] {
    return this.#lines.warnings;
  }

  scan(): boolean {
    return this.#lines.scan((record, place) => {
      if (record.type === "session") {
        if (this.#nodes.length > 0) this.#lines.remark(JOINED);
        if (typeof record.id === "string") this.id ??= record.id;
        this.#hasHeader = true;
        return void requireKnownVersion(record);
      }
      const fault = faultInEntry(record);
      if (fault) return fault;
      if (!this.#hasHeader && this.#nodes.length === 0) this.#lines.remark(HEADLESS);
      return void this.#index(upgradeEntry(record, place.position), place);
    });
  }

  conversation(): IndexedFile {
    const branch = activeBranch(this.#nodes);
    const events: Event[] = [];
    let context: Node[] = [];
    let turn: Turn | undefined;

    const isSaid = ({ role, note }: Node): boolean => role !== "" && !note;

    branch.forEach((node, index) => {
      const command = this.#commandAt(branch, index);
      if (command) {
        // OpenClaw writes a command down once it has run, so what it did comes just before it.
        if (!isEffectOf(command.title, events.at(-1))) {
          const happening = { startedAt: node.time, endedAt: node.time, before: historyNow(context), opening: node };
          events.push({ kind: "change", ...happening, after: [], isCommand: true, ...command });
        }
        context.push(node);
        turn = undefined;
      } else if (node.note === "answer") {
        // Where no command was given, it stands for the model's reply, such as one that was stopped.
        if (turn) addToTurn(turn, node);
      } else if (node.note) {
        const compaction = { ...opaqueCompaction("thread", node, historyNow(context)), ...node.note };
        if (turn && !isAnswered(turn)) turn.compactions.push(compaction);
        else events.push(compaction);
      } else if (node.type === "compaction" || node.type === "reset") {
        const kept = keptBy(branch, index).filter(isSaid);
        const happening = { startedAt: node.time, endedAt: node.time, before: historyNow(context), opening: node };
        if (node.type === "reset") {
          const outcome = `The context starts again, with ${plural(kept.length, "message")} kept.`;
          const { reason } = this.#entryAt(node);
          const reset = { reason: typeof reason === "string" ? reason : undefined, kept: kept.length };
          events.push({ kind: "change", ...happening, after: kept, title: "Reset", outcome, reset });
          [context, turn] = [[...kept], undefined];
        } else {
          const describe = (): ReturnType<Compaction["describe"]> => describeCompaction(this.#entryAt(node));
          events.push({ kind: "compaction", ...happening, layer: "transcript", after: [node, ...kept], describe });
          context = [node, ...kept];
        }
      } else if (node.role !== "") {
        if (!turn || (node.role === "user" && node.kind === "conversation")) {
          events.push((turn = beginTurn(node, historyNow(context))));
        }
        addToTurn(turn, node);
        context.push(node);
      }
    });
    for (const [{ start }, link] of brokenLinksIn(branch, this.#nodes)) {
      const event = events.findLast(({ opening }) => opening.start <= start) ?? events[0];
      if (event) (event.breaks ??= []).push(link);
    }
    const contextMessageCount = sum(context, ({ isExcluded }) => (isExcluded ? 0 : 1));
    return { events, messageCount: this.#messageCount, contextMessageCount };
  }

  /** For a copy of a store's rows, in which later lines take the place of these. */
  forgetFrom(position: number): void {
    const kept = this.#nodes.findLastIndex((node) => node.position < position) + 1;
    this.#messageCount -= this.#nodes.splice(kept).filter(({ type }) => type === "message").length;
  }

  history(later: Event[]): ReturnType<Importer["history"]> {
    const end = later.find(({ opening }) => opening.source === this.#source)?.opening.start ?? Infinity;
    const branch = activeBranch(this.#nodes).filter(({ start }) => start < end);
    requireFitsTranscript(branch);
    const entries = branch.map((node) => ({
      ...upgradeEntry(this.#lines.readWithImages(node), node.position),
      firstKeptEntryId: node.firstKeptEntryId,
    }));
    return { entries, warnings: [] };
  }

  [Symbol.dispose](): void {
    this.#lines[Symbol.dispose]();
  }

  /** A user's message that the gateway answered by itself. */
  #commandAt(branch: Node[], index: number): { title: string; outcome: string } | undefined {
    const [asked, answer] = [branch[index], branch[index + 1]];
    if (asked?.role !== "user" || answer?.note !== "answer") return undefined;
    const [title = "", outcome = ""] = [asked, answer].map((node) => textOf(messageAt(node)).trim());
    return parseCommand(title) && { title, outcome };
  }

  #entryAt(place: LineRange): Entry {
    return upgradeEntry(this.#lines.read(place), place.position);
  }

  #index(entry: Entry, { start, length, position }: LineRange): void {
    const { type, id, parentId } = entry;
    const previous = this.#nodes.at(-1);
    const message = messageOfEntry(entry);
    const blocks = message ? blocksOf(message) : [];
    const [first] = blocks;
    const { role, calls, answers, isEmpty } = message ? outlineOf(message) : NO_MESSAGE;
    const isSummary = role.endsWith("Summary") || (first?.type === "text" && isSummaryText(first.text));
    const node: Node = {
      source: this.#source,
      start,
      length,
      position,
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
      isExcluded: message?.excludeFromContext === true,
      reply: message?.role === "assistant" ? replyOf(message) : undefined,
    };
    if (type !== "message" || entry.appendMode) {
      const { appendMode, targetId, appendParentId, firstKeptEntryId } = entry;
      Object.assign(node, { appendMode, targetId, appendParentId, firstKeptEntryId });
    }
    const key = message?.idempotencyKey;
    const [, threadId, turnId] = (typeof key === "string" && MIRROR_KEY.exec(key)) || [];
    if (threadId) this.threadIds.add(threadId);
    const note = message && noteIn(message);
    if (note) node.note = note;
    if (typeof note === "object" && note.threadId) this.threadIds.add(note.threadId);
    // A turn that fails has no reply, but its prompt names it too.
    const promptOf = role === "user" ? turnOfPrompt(message?.__openclaw) : undefined;
    if (turnId ?? promptOf) node.turnId = turnId ?? promptOf;
    if (message?.customType === RUN_FAILED) node.reply = { status: "failed" };
    if (type === "message") this.#messageCount += 1;
    this.#nodes.push(node);
  }
}

function turnOfPrompt(notes: unknown): string | undefined {
  return isRecord(notes) ? PROMPT_IDENTITY.exec(String(notes.mirrorIdentity))?.[1] : undefined;
}

function noteIn(message: AgentMessage): Node["note"] {
  if (message.customType !== THREAD_COMPACTED) return isCommandReply(message) ? "answer" : undefined;
  const { threadId } = { ...(message.__openclaw as Fields), ...(message.details as Fields) };
  return { threadId: typeof threadId === "string" ? threadId : undefined };
}

function isEffectOf(command: string, event: Event | undefined): boolean {
  const name = parseCommand(command)?.name;
  if (event?.kind === "change") return event.reset !== undefined && (name === "new" || name === "reset");
  return event?.kind === "compaction" && name === "compact";
}

const isMalformed = (block: ContentBlock): boolean => block.type === "text" && !block.text.isWellFormed();

function sizeOf(block: ContentBlock): number {
  if (block.type === "text") return block.text.length;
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

function replyOf({ stopReason, provider, model, usage }: AgentMessage): Node["reply"] {
  return {
    status: STATUSES.get(stopReason) ?? "completed",
    provider: typeof provider === "string" ? provider : undefined,
    model: typeof model === "string" ? model : undefined,
    usage: isRecord(usage) ? usageOf(usage) : undefined,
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

function addToTurn(turn: Turn, node: Node): void {
  const { reply, time } = node;
  if (turn.items.length === 0 && node.role === "user") turn.prompt = node;
  if (reply?.usage) turn.requests.push({ startedAt: turn.endedAt, endedAt: time, usage: reply.usage });
  turn.status = reply?.status ?? turn.status;
  turn.provider = reply?.provider ?? turn.provider;
  turn.model = reply?.model ?? turn.model;
  turn.turnId = node.turnId ?? turn.turnId;
  turn.endedAt = Math.max(turn.endedAt, time);
  turn.items.push(node);
}

function describeCompaction({
  summary,
  tokensBefore,
  tokensAfter,
  details,
}: Entry): ReturnType<Compaction["describe"]> {
  const claimed = { tokensBefore: countOf(tokensBefore) || undefined, tokensAfter: countOf(tokensAfter) || undefined };
  return { summary: summary ?? "", ...claimed, details };
}
