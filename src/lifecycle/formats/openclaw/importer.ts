import type { CallRecord } from "../../domain/calls.ts";
import { firstWhere, sum } from "../../support/basics.ts";
import { withCalls } from "../index/calls.ts";
import type { Event, IndexedFile, ItemSource } from "../index/file-index.ts";
import type { Importer } from "../index/importer.ts";
import { requireFitsTranscript } from "../index/limits.ts";
import type { LineFile, LineRange } from "../index/line-file.ts";
import { brokenLinksIn } from "../transcript/broken-links.ts";
import { messageOfEntry, type Entry } from "../transcript/entries.ts";
import { faultInEntry, requireKnownVersion, upgradeEntry } from "../transcript/session-file.ts";
import { activeBranch } from "../transcript/tree.ts";
import { callOf, nodeOf, type Node } from "./nodes.ts";
import { Replay } from "./replay.ts";

const JOINED =
  "is a second session's header, so the file is two sessions joined, and only one may show: split it before that line";
const HEADLESS = "has no session header before it, so the file may be only the tail of a session";

/** OpenClaw's session JSONL, versions 1 to 4. */
export class SessionImporter implements Importer {
  readonly files: LineFile[];
  readonly threadIds = new Set<string>();
  id?: string;
  isFork = false;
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
        this.isFork ||= Boolean(record.parentSession);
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
    const { events, context } = new Replay(branch, (node) => this.#entryAt(node));
    for (const [{ start }, link] of brokenLinksIn(branch, this.#nodes)) {
      const event =
        events[firstWhere(events.length, (at) => (events[at]?.opening.start ?? 0) > start) - 1] ?? events[0];
      if (event) (event.breaks ??= []).push(link);
    }
    const contextMessageCount = sum(context, ({ isExcluded }) => (isExcluded ? 0 : 1));
    return { events: withCalls(events, this.#callsOff(branch)), messageCount: this.#messageCount, contextMessageCount };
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

  /** What was said on a branch that was then left was paid for too. */
  #callsOff(branch: Node[]): CallRecord[] {
    if (branch.length === this.#nodes.length) return [];
    const taken = new Set(branch.map(({ start }) => start));
    return this.#nodes.flatMap((node) => (!taken.has(node.start) && callOf(node)) || []);
  }

  #entryAt(place: LineRange): Entry {
    return upgradeEntry(this.#lines.read(place), place.position);
  }

  #index(entry: Entry, place: LineRange): void {
    const node = nodeOf(entry, place, this.#source, this.#nodes.at(-1));
    if (node.threadId) this.threadIds.add(node.threadId);
    if (entry.type === "message") this.#messageCount += 1;
    this.#nodes.push(node);
  }
}
