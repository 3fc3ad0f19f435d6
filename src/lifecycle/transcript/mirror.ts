import { existsSync } from "node:fs";
import { appendFile, open, stat } from "node:fs/promises";
import type { MaintenanceResult, RewriteRequest, VisibleEntry } from "../engine/contract.ts";
import type { AgentMessage } from "../engine/messages.ts";
import { Serial } from "../support/async.ts";
import { sum } from "../support/basics.ts";
import { digest } from "../support/values.ts";
import { contextOf, entryOfMessage, type ContextEntry, type Entry, type NewEntry } from "./entries.ts";
import { readSessionFile, WRITTEN_VERSION } from "./session-file.ts";
import { activeBranch } from "./tree.ts";

/**
 * OpenClaw's copy of a conversation, as an append-only session file. Every operation checks the file, because
 * plugins of the file generation may change it too.
 */
export class Mirror {
  readonly file: string;
  readonly sessionId: string;
  readonly #cwd: string;
  readonly #writes = new Serial();
  #parsed?: { size: number; mtimeMs: number; branch: Entry[]; count: number };

  constructor(file: string, sessionId: string, cwd: string) {
    this.file = file;
    this.sessionId = sessionId;
    this.#cwd = cwd;
  }

  get exists(): boolean {
    return existsSync(this.file);
  }

  async context(): Promise<ContextEntry[]> {
    return contextOf((await this.#writes.run(() => this.#read())).branch);
  }

  async messages(): Promise<AgentMessage[]> {
    return (await this.context()).map(({ message }) => message);
  }

  async visibleEntries(): Promise<VisibleEntry[]> {
    return (await this.context()).map(({ entry, message }, index) => ({
      entryId: entry.id,
      parentId: entry.parentId,
      seq: index + 1,
      message,
      role: message.role,
      createdAt: entry.timestamp,
    }));
  }

  appendMessages(messages: AgentMessage[]): Promise<void> {
    return this.append(messages.map(entryOfMessage));
  }

  /** Adds entries after the active leaf. One that brings its own id keeps it. */
  append(entries: NewEntry[]): Promise<void> {
    return this.#writes.run(async () => {
      const { branch, count } = await this.#read();
      await this.#write(chain(entries, branch.at(-1)?.id ?? null, count));
    });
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

  async #read(): Promise<{ branch: Entry[]; count: number }> {
    if (!this.exists) return { branch: [], count: 0 };
    const { size, mtimeMs } = await stat(this.file);
    if (this.#parsed?.size !== size || this.#parsed.mtimeMs !== mtimeMs) {
      const { entries } = await readSessionFile(this.file);
      this.#parsed = { size, mtimeMs, branch: activeBranch(entries), count: entries.length };
    }
    return this.#parsed;
  }

  async #write(entries: Entry[]): Promise<void> {
    const timestamp = new Date().toISOString();
    const header = { type: "session", version: WRITTEN_VERSION, id: this.sessionId, timestamp, cwd: this.#cwd };
    const lines = [...(this.exists ? [] : [header]), ...entries].map((line) => `${JSON.stringify(line)}\n`);
    await appendFile(this.file, (await endsMidLine(this.file)) ? `\n${lines.join("")}` : lines.join(""));
  }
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

/** A crash can leave half a line, which would swallow the next one. */
async function endsMidLine(file: string): Promise<boolean> {
  await using handle = await open(file, "a+");
  const { size } = await handle.stat();
  return size > 0 && (await handle.read(Buffer.alloc(1), 0, 1, size - 1)).buffer.toString() !== "\n";
}
