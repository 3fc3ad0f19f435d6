import { compactionsOf } from "../../analysis/compactions/compactions.ts";
import { conversationOf, type Conversation, type Entry } from "../../analysis/conversation/conversation.ts";
import { describeRuleFailure } from "../../analysis/findings/coverage.ts";
import type { Finding } from "../../analysis/findings/finding.ts";
import type { Totals } from "../../domain/totals.ts";
import type { Snapshots } from "../../formats/index/snapshots.ts";
import type { StateFolder } from "../../formats/watch/state-folder.ts";
import type { ListedSession } from "../../formats/watch/transcripts.ts";
import { WatchedSession } from "../../formats/watch/watched-session.ts";
import { messageOf } from "../../support/errors.ts";
import { mask, masked } from "../../support/secrets.ts";
import { summaryOf } from "../scan/summary.ts";

const LISTED_WARNINGS = 5;
/** A session that could not be read is tried again when it changes, or after this. */
const RETRY_MS = 5000;

export interface SessionName {
  sessionId: string;
  /** Such as `agent:main:main`. Empty where OpenClaw keeps its sessions in files. */
  key: string;
  agent: string;
}

export interface SessionRow extends SessionName {
  /** Epoch milliseconds. */
  lastActiveAt: number;
  isRunning: boolean;
  /** Absent until it has been read. */
  read?: { title: string; turns: number; compactions: number; usage: Totals; findings: Finding[]; warnings: string[] };
  problem?: string;
}

/** A turn, a compaction or a command that has ended. The conversation can be read until the listener returns. */
export interface Ended {
  session: SessionName;
  conversation: Conversation;
  entry: Entry;
  /** Those that it has a part in, new or not. */
  findings: Finding[];
}

export interface Listeners {
  /** Once for each entry, in order. If it cannot read the entry, it gets that again once the session is read anew. */
  onEnded?(ended: Ended): void;
  /** Once for a finding, however often it repeats, and after the entry that it is in. */
  onFinding?(found: { session: SessionName; finding: Finding }): void;
}

interface Surroundings {
  folder: StateFolder;
  newSnapshots(): Snapshots;
  listeners: Listeners;
}

/** Without the engine's calls every step that compacts is one, and none needs its tokens counted. */
function compactionCount(conversation: Conversation, steps: number): number {
  if (!conversation.has("assembly")) return steps;
  return compactionsOf(conversation).filter(({ layers }) => layers.some(({ compacted }) => compacted)).length;
}

/** What has been told of one session. Its files are open only while it is active. */
export class SessionWatch {
  listed: ListedSession;
  /** The session as it was when the watch began, if it was there. */
  readonly #atStart?: ListedSession;
  readonly #around: Surroundings;
  #open?: { session: WatchedSession; snapshots: Snapshots };
  #state: Pick<SessionRow, "read" | "problem"> & Partial<Pick<SessionRow, "isRunning">> = {};
  #failed?: { version: string; at: number };
  /** The marks of the entries that are no news. Unlike ids, they still hold after a file was rewritten or rotated. */
  #told?: Set<string>;
  /** By finding, the mark of the last entry that it was known in; true once it has been told. */
  readonly #findings = new Map<string, string | true>();

  constructor(listed: ListedSession, atStart: ListedSession | undefined, around: Surroundings) {
    this.listed = listed;
    this.#atStart = atStart;
    this.#around = around;
  }

  get row(): SessionRow {
    return { ...this.#name, lastActiveAt: this.listed.updatedAt, isRunning: false, ...this.#state };
  }

  /** Reads what is new, and tells of it. False if nothing was. A fault in reading costs only this session. */
  async look(): Promise<boolean> {
    const { version } = this.listed;
    if (this.#failed?.version === version && Date.now() - this.#failed.at < RETRY_MS) return false;
    try {
      const session = await this.#readOn();
      if (!session) return false;
      this.#tell(session, this.#examine(session));
      this.#failed = undefined;
    } catch (error) {
      await this.close();
      this.#failed = { version, at: Date.now() };
      this.#state = { read: this.#state.read, problem: mask(messageOf(error)) };
    }
    return true;
  }

  async close(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    open?.session[Symbol.dispose]();
    await open?.snapshots[Symbol.asyncDispose]();
  }

  get #name(): SessionName {
    const { id: sessionId, key, agent } = this.listed;
    return { sessionId, key, agent };
  }

  async #readOn(): Promise<WatchedSession | undefined> {
    const session = this.#open?.session;
    if (session) return (await session.hasNews(this.listed)) ? session.readOn().then(() => session) : undefined;
    await using opening = new AsyncDisposableStack();
    const snapshots = opening.use(this.#around.newSnapshots());
    this.#open = { session: await WatchedSession.open(this.#around.folder, this.listed, snapshots), snapshots };
    opening.move();
    return this.#open.session;
  }

  /** Returns the findings of the entries that have ended. */
  #examine(watched: WatchedSession): Finding[] {
    const conversation = conversationOf(watched.source);
    const { entries } = conversation;
    const { title, turns, compactions, usage, rulesFailed, findings: all } = summaryOf(conversation, this.listed.label);
    // What a rule makes of half a turn may not hold for the whole.
    const findings = masked(all.filter(({ rootIds }) => rootIds.some((id) => !conversation.entry(id)?.isRunning)));
    const failures = rulesFailed.map(describeRuleFailure);
    const warnings = [...failures, ...watched.status.warnings].slice(0, LISTED_WARNINGS).map(mask);
    const read = { title, turns, compactions: compactionCount(conversation, compactions), usage, findings, warnings };
    this.#state = { read, isRunning: entries.at(-1)?.isRunning ?? false };
    return findings;
  }

  #tell(watched: WatchedSession, findings: Finding[]): void {
    const [conversation, marks, session] = [conversationOf(watched.source), watched.marks, this.#name];
    const { listeners } = this.#around;
    const markOf = (id = 0): string => marks.get(id) ?? "";
    const isOver = (id: number): boolean => conversation.entry(id)?.isRunning === false;
    const isFirst = this.#told === undefined;
    const before = (isFirst && this.#atStart && watched.lastEntryOf(this.#atStart)) || 0;
    const told = (this.#told ??= new Set([...marks].flatMap(([id, mark]) => (id <= before ? mark : []))));

    // What a later layer puts before an entry that has been told is no news either.
    const { entries } = conversation;
    for (const entry of entries.slice(entries.findLastIndex(({ id }) => told.has(markOf(id))) + 1)) {
      if (entry.isRunning) continue;
      listeners.onEnded?.({
        session,
        conversation,
        entry,
        findings: findings.filter(({ rootIds }) => rootIds.includes(entry.id)),
      });
      told.add(markOf(entry.id));
    }
    for (const finding of findings) {
      const { rule, blame, severity, rootIds } = finding;
      const [key, last = 0] = [`${rule} ${blame} ${severity} ${markOf(rootIds[0])}`, rootIds.findLast(isOver)];
      const known = this.#findings.get(key);
      const isNews = known === undefined ? last > before : known !== true && known !== markOf(last);
      if (isNews) listeners.onFinding?.({ session, finding });
      this.#findings.set(key, isNews || (known ?? markOf(last)));
    }
  }
}
