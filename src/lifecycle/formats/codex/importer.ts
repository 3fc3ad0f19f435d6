import { crc32 } from "node:zlib";
import { kindOfItem, withoutSummaryPreamble } from "../../domain/codex/conventions.ts";
import type { Usage } from "../../domain/engine/contract.ts";
import { textOf } from "../../domain/engine/messages.ts";
import { messageItem } from "../../domain/projection/items.ts";
import { itemRole, itemText, type HistoryItem } from "../../domain/requests/items.ts";
import { usageOfCounts } from "../../domain/requests/responses.ts";
import { imageSizesIn, printOf } from "../../domain/sized.ts";
import { head, sum } from "../../support/basics.ts";
import { mask } from "../../support/secrets.ts";
import { fieldsOf } from "../../support/values.ts";
import { countOf, historyNow, type Event, type IndexedFile, type Item, type ItemSource } from "../index/file-index.ts";
import type { Importer } from "../index/importer.ts";
import { LineFile, type Fields, type LineRange } from "../index/line-file.ts";
import { openAncestors, type Unpack } from "./forks.ts";
import { historyOfItems } from "./history.ts";
import { asThreadItem, callIdOf, kindBegunBy, messageOfThreadItem, projectionIn } from "./thread-items.ts";
import { Thread } from "./thread.ts";

type RolloutSource = ItemSource & { lines: LineFile };

/** Codex keeps about 20,000 tokens of the user's messages, at four bytes each. */
const KEPT_PROMPT_BYTES = 80_000;
const MAX_ERROR_CHARS = 2000;
const JOINED =
  "is another thread's header, so the file is two rollouts joined, which show as one: split it before that line";
const HEADLESS = "has no thread's header before it, so the file may be only the tail of a rollout";

const textIn = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** The oldest rollouts have no envelope: after the first line, each is an item. */
const isBareItem = ({ type, payload }: Fields): boolean =>
  payload === undefined && typeof type === "string" && /^(?:message|reasoning|\w+_call(?:_output)?)$/.test(type);

/** The instructions and the host's tools, which a thread's header holds and each of its requests begins with. */
function fixedIn({ payload }: Fields): HistoryItem[] {
  const { base_instructions: base, dynamic_tools: offered } = fieldsOf(payload);
  const [text, tools] = [textIn(fieldsOf(base).text), sentAmong(offered)];
  return [
    ...(text
      ? [{ type: "message", role: "system", content: [{ type: "input_text", text }] } satisfies HistoryItem]
      : []),
    ...(tools.length > 0 ? [{ type: "additional_tools", tools } satisfies HistoryItem] : []),
  ];
}

/** A deferred tool is sent only once the model has searched for it. */
const sentAmong = (tools: unknown): Fields[] =>
  (Array.isArray(tools) ? tools : [])
    .map(fieldsOf)
    .flatMap((tool): Fields[] => (tool.deferLoading ? [] : Array.isArray(tool.tools) ? sentAmong(tool.tools) : [tool]));

function threadItemAt(lines: LineFile, item: Item): HistoryItem {
  const record = lines.read(item);
  if (record.type === "session_meta") return fixedIn(record)[item.part ?? -1] ?? { type: "other" };
  const { replacement_history: history, message } = fieldsOf(record.payload);
  if (item.part !== undefined) return asThreadItem((history as unknown[])[item.part]) ?? { type: "other" };
  if (record.type === "compacted") return messageItem("user", textIn(message) ?? "");
  return asThreadItem(record.payload ?? record) ?? { type: "other" };
}

/** A Codex rollout of any version, with the history that it was forked from. */
export class RolloutImporter implements Importer {
  readonly files: LineFile[];
  /** Why the history before a fork is not there. */
  readonly missingParent?: string;
  readonly #sources: RolloutSource[];
  readonly #thread = new Thread();
  readonly #headers = new Map<LineFile, { id: unknown; isFork: boolean }>();
  #time = 0;
  #messageCount = 0;
  #totalTokens?: unknown;
  /** Of a response that no token count has claimed for a turn. Only a remote compaction's stays so. */
  #unclaimedUsage?: Usage;
  /** By the id of a call that has had no result yet. */
  readonly #tools = new Map<string | undefined, string>();
  #hasRebuiltHistory = false;

  /** `lines` is the text of the rollout at `path`. */
  static async open(path: string, lines: LineFile, unpack: Unpack): Promise<RolloutImporter> {
    const { files, missing } = await openAncestors(path, unpack);
    return new RolloutImporter([...files, lines], missing);
  }

  constructor(files: LineFile[], missingParent?: string) {
    this.files = files;
    this.missingParent = missingParent;
    this.#sources = files.map((lines) => ({
      lines,
      threadItem: (item) => threadItemAt(lines, item),
      message: (item) => messageOfThreadItem(threadItemAt(lines, item), item),
    }));
  }

  get id(): string | undefined {
    return this.#thread.settings.threadId;
  }

  get warnings(): string[] {
    return [
      ...(this.missingParent ? [`The history before the fork is missing: ${this.missingParent}.`] : []),
      ...this.files.flatMap(({ warnings }) => warnings),
      ...(this.#hasRebuiltHistory
        ? ["This version of Codex did not write down what a compaction kept, so that is worked out by its rule."]
        : []),
    ];
  }

  scan(): boolean {
    return this.#sources.some((source) => source.lines.scan((record, place) => this.#take(record, place, source)));
  }

  conversation(): IndexedFile {
    const { events, context } = this.#thread;
    const contextMessageCount = sum(context, ({ kind }) => (kind === "instructions" ? 0 : 1));
    const [first] = events;
    if (first && this.missingParent)
      first.breaks = [{ from: this.#thread.settings.threadId ?? "", field: "history_base", to: this.missingParent }];
    return { events: [...events], messageCount: this.#messageCount, contextMessageCount };
  }

  history([next]: Event[]): ReturnType<Importer["history"]> {
    const { items, length } = next?.before ?? historyNow(this.#thread.context);
    return historyOfItems(items.slice(0, length));
  }

  [Symbol.dispose](): void {
    for (const file of this.files) file[Symbol.dispose]();
  }

  #take(record: Fields, place: LineRange, source: RolloutSource): string | undefined {
    const { type, timestamp } = record;
    const payload = fieldsOf(record.payload);
    const { settings } = this.#thread;
    this.#time = Date.parse(textIn(timestamp) ?? "") || this.#time;

    this.#checkPlace(record, place, source.lines);
    if (type === "session_meta") this.#noteTerms(payload, source === this.#sources[0]);

    if (type === "response_item" || isBareItem(record)) {
      const threadItem = asThreadItem(record.payload ?? record);
      if (!threadItem) return "it is not a well-formed item";
      const item = this.#index(threadItem, place, source);
      if (item.kind !== "instructions") this.#messageCount += 1;
      this.#thread.add(item);
    } else if (type === "compacted") this.#compact(payload, place, source);
    else if (type === "event_msg") this.#notice(payload, place, source);
    else if (type === "token_usage_record") this.#noteResponse(fieldsOf(payload.usage));
    else if (type === "turn_context") settings.model = textIn(payload.model) ?? settings.model;
    else if (place.position === 0) {
      const fixed = fixedIn(record).map((item, part) => this.#index(item, place, source, part));
      Object.assign(settings, {
        threadId: textIn(payload.id ?? record.id),
        provider: textIn(payload.model_provider),
        fixed,
      });
    }
    return undefined;
  }

  #noteTerms(header: Fields, isOldestFile: boolean): void {
    const { terms } = this.#thread.calls;
    const [provider, parent] = [textIn(header.model_provider), !header.history_base && header.forked_from_id];
    if (isOldestFile) terms.ancestor = textIn(parent || header.id);
    if (header.parent_thread_id ?? fieldsOf(header.source).subagent) terms.kind = "subagent";
    // Codex and OpenClaw agree on the names of only these.
    terms.provider = provider === "ollama" || provider === "lmstudio" ? provider : undefined;
  }

  /** Codex itself repeats a thread's header, and an earlier version copied the parent's into a fork. */
  #checkPlace({ type, id, payload }: Fields, { position }: LineRange, lines: LineFile): void {
    const meta = fieldsOf(payload);
    const isHeader = type === "session_meta" || (type === undefined && (position === 0 || id !== undefined));
    const first = this.#headers.get(lines);
    if (!first) {
      if (!isHeader) lines.remark(HEADLESS);
      this.#headers.set(lines, { id: isHeader ? (meta.id ?? id) : undefined, isFork: Boolean(meta.forked_from_id) });
    } else if (isHeader && !first.isFork && (meta.id ?? id) !== first.id && this.#thread.events.length > 0) {
      lines.remark(JOINED);
    }
  }

  #index(item: HistoryItem, place: LineRange, source: RolloutSource, part?: number): Item {
    const [role, text, callId] = [itemRole(item), itemText(item), callIdOf(item)];
    const [kind, tool] = [kindOfItem(item, text), role === "toolResult" ? this.#tools.get(callId) : undefined];
    if ("name" in item) this.#tools.set(callId, item.name);
    else if (tool) this.#tools.delete(callId);
    return {
      source,
      start: place.start,
      length: place.length,
      position: place.position,
      part,
      key: ("id" in item && item.id) || crc32(text, crc32(role)),
      checksum: role === "user" && kind === "conversation" ? crc32(text) : undefined,
      role,
      kind,
      bytes: text.length,
      time: this.#time,
      calls: role === "toolCall" && callId ? [callId] : undefined,
      answers: role === "toolResult" ? callId : undefined,
      tool,
      isEmpty: !/\S/.test(text),
      images: imageSizesIn(item),
      callPrints: role === "toolCall" && callId ? [printOf(text)] : undefined,
      begins: kindBegunBy(role, text),
      projection: role === "user" ? projectionIn(text) : undefined,
    };
  }

  #notice(event: Fields, place: LineRange, source: RolloutSource): void {
    const thread = this.#thread;
    const info = fieldsOf(event.info);
    const contextWindow = countOf(event.model_context_window ?? info.model_context_window);
    if (contextWindow) thread.settings.contextWindow = contextWindow;

    switch (event.type) {
      case "task_started":
      case "turn_started":
        thread.settings.turnId = textIn(event.turn_id);
        return thread.startTask();
      case "task_complete":
      case "turn_complete": {
        const error = event.error
          ? textIn(fieldsOf(fieldsOf(source.lines.read(place).payload).error).message)
          : undefined;
        return thread.endTask(this.#time, {
          status: event.error ? "failed" : "completed",
          error: error && head(mask(error), MAX_ERROR_CHARS),
        });
      }
      case "error": {
        // Before `task_complete` had an error of its own, this was all that a failed turn left.
        const error = head(mask(textIn(fieldsOf(source.lines.read(place).payload).message) ?? ""), MAX_ERROR_CHARS);
        return thread.endTask(this.#time, { status: "failed", error });
      }
      case "turn_aborted":
        return thread.endTask(this.#time, { status: "interrupted" });
      case "thread_rolled_back":
        return thread.rollBack(this.#index({ type: "other" }, place, source), countOf(event.num_turns));
      case "token_count":
        // Only a sign-in has a plan, with its windows.
        if (fieldsOf(event.rate_limits).plan_type ?? fieldsOf(event.rate_limits).primary) thread.calls.noteSignIn();
        return this.#count(info);
      default:
    }
  }

  /** Codex repeats the last count whenever the rate limits change. */
  #count({ last_token_usage: last, total_token_usage: total }: Fields): void {
    const counts = fieldsOf(last);
    const { total_tokens: totalTokens } = fieldsOf(total);
    if (!countOf(counts.input_tokens) || (totalTokens !== undefined && totalTokens === this.#totalTokens)) return;
    this.#totalTokens = totalTokens;
    const usage = usageOfCounts(counts);
    if (!this.#unclaimedUsage) this.#thread.noteCall(this.#time, usage);
    this.#unclaimedUsage = undefined;
    this.#thread.noteUsage(this.#time, usage);
  }

  #noteResponse(counts: Fields): void {
    this.#unclaimedUsage = countOf(counts.input_tokens) ? usageOfCounts(counts) : undefined;
    if (this.#unclaimedUsage) this.#thread.noteCall(this.#time, this.#unclaimedUsage);
  }

  #compact({ replacement_history: history, message: scanned }: Fields, place: LineRange, source: RolloutSource): void {
    const thread = this.#thread;
    // Most huge lines have no message, and need not be read again for it.
    const hasMessage = Boolean(scanned);
    const message = (): string => (hasMessage && textIn(fieldsOf(source.lines.read(place).payload).message)) || "";
    const last = thread.context.at(-1);
    const reply = last?.role === "assistant" ? textOf(last.source.message(last)) : "";
    const isSummaryLogged = reply !== "" && message().endsWith(reply);
    if (isSummaryLogged) thread.forgetLastReply();
    thread.calls.noteCompaction(isSummaryLogged || this.#unclaimedUsage !== undefined);

    const summary: Item = { ...this.#index(messageItem("user", message()), place, source), kind: "summary" };
    const checksum = textIn(scanned) ? crc32(scanned as string) : NaN;
    const after = Array.isArray(history)
      ? history.flatMap((value, part) => {
          const item = asThreadItem(value);
          const kept = item && this.#index(item, place, source, part);
          // The summary is known by its text too, whatever this version of Codex puts before it.
          if (kept?.checksum === checksum) return [{ ...kept, kind: summary.kind, checksum: undefined }];
          return kept ? [kept] : [];
        })
      : [...this.#promptsKept(), summary];
    const isEncrypted = summary.bytes === 0 && after.some(({ kind, bytes }) => kind === "summary" && bytes === 0);
    const describe = (): { summary: string | null } => ({
      summary: isEncrypted ? null : withoutSummaryPreamble(message()),
    });
    thread.compact(summary, { after, describe, usage: this.#unclaimedUsage });
    this.#unclaimedUsage = undefined;
  }

  #promptsKept(): Item[] {
    this.#hasRebuiltHistory = true;
    const prompts = this.#thread.context.filter(({ role, kind }) => role === "user" && kind === "conversation");
    let room = KEPT_PROMPT_BYTES;
    return prompts.slice(prompts.findLastIndex(({ bytes }) => (room -= bytes) < 0) + 1);
  }
}
