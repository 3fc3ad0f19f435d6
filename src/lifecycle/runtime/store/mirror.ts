import { existsSync, statSync } from "node:fs";
import { copyFile, rename, rm } from "node:fs/promises";
import type { MaintenanceResult, RewriteRequest, VisibleEntry } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import {
  contextOf,
  entryOfMessage,
  type ContextEntry,
  type Entry,
  type NewEntry,
} from "../../formats/transcript/entries.ts";
import { readSessionFile, WRITTEN_VERSION, type SessionFile } from "../../formats/transcript/session-file.ts";
import { activeBranch } from "../../formats/transcript/tree.ts";
import { Serial } from "../../support/async.ts";
import { sum } from "../../support/basics.ts";
import { appendJsonLines } from "../../support/json-lines.ts";
import { markImmutable, snapshot } from "../../support/snapshot.ts";
import { digest } from "../../support/values.ts";
import { damageIn, type Damage } from "./damage.ts";

interface Parsed {
  branch: Entry[];
  /** Of the entries in the file, on any branch. */
  count: number;
}

/**
 * OpenClaw's copy of a conversation, as an append-only session file. Every operation checks the file, because
 * plugins of the file generation may change it too.
 */
export class Mirror {
  readonly file: string;
  readonly sessionId: string;
  readonly #cwd: string;
  readonly #writes = new Serial();
  #parsed?: Parsed & { size: number; mtimeMs: number };
  /** Messages that could not be written yet. They go before whatever is written next. */
  readonly #backlog: NewEntry[] = [];

  constructor(file: string, sessionId: string, cwd: string) {
    this.file = file;
    this.sessionId = sessionId;
    this.#cwd = cwd;
  }

  get exists(): boolean {
    return existsSync(this.file);
  }

  /** Whether the file is as this mirror last read it, or left it after a turn. */
  get isUntouched(): boolean {
    const stats = statSync(this.file, { throwIfNoEntry: false });
    return stats !== undefined && this.#parsed?.size === stats.size && this.#parsed.mtimeMs === stats.mtimeMs;
  }

  /** What the file lacks, of its own entries or of the messages that it is `known` to have had. */
  damage(known: AgentMessage[]): Promise<Damage | undefined> {
    return this.#writes.run(async () => {
      // What only waits to be written is not lost.
      await this.#extend([]);
      return damageIn(this.exists ? await this.#parse() : undefined, known);
    });
  }

  /** Writes the file anew with these entries. Returns where the old one is kept, if there was one. */
  replace(entries: NewEntry[]): Promise<string | undefined> {
    return this.#writes.run(async () => {
      const [draft, kept] = [`${this.file}.new`, this.exists ? `${this.file}.damaged-${Date.now()}` : undefined];
      await rm(draft, { force: true });
      await this.#write(chain(entries, null, 0), draft);
      if (kept) await copyFile(this.file, kept);
      await rename(draft, this.file);
      return kept;
    });
  }

  async context(): Promise<ContextEntry[]> {
    return contextOf(await this.#branch());
  }

  async messages(): Promise<AgentMessage[]> {
    return (await this.context()).map(({ message }) => message);
  }

  /** `whole` has every message, whatever compactions and resets have since left out of the context. */
  async visibleEntries({ whole = false } = {}): Promise<VisibleEntry[]> {
    const branch = await this.#branch();
    const entries = contextOf(whole ? branch.filter(({ type }) => type !== "compaction" && type !== "reset") : branch);
    return entries.map(({ entry, message }, index) => ({
      entryId: entry.id,
      parentId: entry.parentId,
      seq: index + 1,
      message,
      role: message.role,
      createdAt: entry.timestamp,
    }));
  }

  /** If this fails, the messages are still part of the conversation, and `flush` writes them later. */
  appendMessages(messages: AgentMessage[]): Promise<void> {
    return this.#writes.run(() => {
      for (const message of messages) this.#backlog.push(entryOfMessage(message));
      return this.#extend([]);
    });
  }

  flush(): Promise<void> {
    return this.append([]);
  }

  /** Adds entries after the active leaf. One that brings its own id keeps it. */
  append(entries: NewEntry[]): Promise<void> {
    return this.#writes.run(() => this.#extend(entries));
  }

  /** Branches before the first replaced entry and appends the rest again, so the old lines stay in the file. */
  rewrite({ replacements, allowedRewriteSuffixEntryIds: allowed }: RewriteRequest): Promise<MaintenanceResult> {
    const unchanged = (reason: string): MaintenanceResult => ({
      changed: false,
      bytesFreed: 0,
      rewrittenEntries: 0,
      reason,
    });
    const bytes = (message: unknown): number => Buffer.byteLength(JSON.stringify(message));
    const replacement = new Map(replacements.map(({ entryId, message }) => [entryId, message]));
    const isReplaced = (entry: Entry): boolean => entry.type === "message" && replacement.has(entry.id);

    return this.#writes.run(async () => {
      await this.#extend([]);
      const { branch, count } = await this.#read();
      const first = branch.findIndex(isReplaced);
      if (first < 0) return unchanged("no replacement names a message on the active branch");
      const suffix = branch.slice(first);
      if (allowed && suffix.some((entry) => entry.type === "message" && !allowed.includes(entry.id))) {
        return unchanged("the rewrite would move entries outside the allowed suffix");
      }

      const copies = suffix.map((entry) => ({
        ...entry,
        id: undefined,
        message: replacement.get(entry.id) ?? entry.message,
      }));
      const appended = chain(copies, branch[first - 1]?.id ?? null, count);
      const newIds = new Map(suffix.map((entry, index) => [entry.id, appended[index]?.id]));
      for (const entry of appended)
        entry.firstKeptEntryId &&= newIds.get(entry.firstKeptEntryId) ?? entry.firstKeptEntryId;
      await this.#write(appended);

      const replaced = suffix.filter(isReplaced);
      const bytesFreed = sum(replaced, (entry) => Math.max(0, bytes(entry.message) - bytes(replacement.get(entry.id))));
      return { changed: true, bytesFreed, rewrittenEntries: replaced.length };
    });
  }

  async #branch(): Promise<Entry[]> {
    await this.flush().catch(() => undefined);
    return this.#writes.run(async () => {
      const { branch, count } = await this.#read();
      return [...branch, ...chain(this.#backlog, branch.at(-1)?.id ?? null, count)];
    });
  }

  async #extend(entries: NewEntry[]): Promise<void> {
    if (this.#backlog.length + entries.length === 0) return;
    const { branch, count } = await this.#read();
    const added = chain([...this.#backlog, ...entries], branch.at(-1)?.id ?? null, count);
    await this.#write(added);
    this.#backlog.length = 0;
    // Messages only lengthen the branch, and a first batch is all of it, so the file need not be read again.
    if (entries.length > 0 && count > 0) return;
    const { size, mtimeMs } = statSync(this.file);
    const asRead = withSettledMessages(snapshot(added));
    const grown = count > 0 ? [...branch, ...asRead] : activeBranch(asRead);
    this.#parsed = { size, mtimeMs, branch: grown, count: count + added.length };
  }

  async #read(): Promise<Parsed> {
    if (!this.exists) return { branch: [], count: 0 };
    if (!this.isUntouched) await this.#parse();
    return this.#parsed as Parsed;
  }

  async #parse(): Promise<SessionFile> {
    const { size, mtimeMs } = statSync(this.file);
    const read = await readSessionFile(this.file);
    this.#parsed = {
      size,
      mtimeMs,
      branch: withSettledMessages(activeBranch(read.entries)),
      count: read.entries.length,
    };
    return read;
  }

  async #write(entries: Entry[], file = this.file): Promise<void> {
    const timestamp = new Date().toISOString();
    const header = { type: "session", version: WRITTEN_VERSION, id: this.sessionId, timestamp, cwd: this.#cwd };
    await appendJsonLines(file, header, entries);
  }
}

function withSettledMessages(entries: Entry[]): Entry[] {
  for (const { message } of entries) markImmutable(message);
  return entries;
}

/** Ids follow from the position in the file, so that a replay gives an engine the same ones. */
function chain(entries: NewEntry[], firstParentId: string | null, position: number): Entry[] {
  let parentId = firstParentId;
  return entries.map(({ type, id: ownId, parentId: _replaced, ...fields }, index) => {
    const entry = { type, id: ownId ?? digest([position + index, parentId]).slice(0, 16), parentId, ...fields };
    parentId = entry.id;
    return entry;
  });
}
