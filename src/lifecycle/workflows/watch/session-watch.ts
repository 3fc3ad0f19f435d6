import { compactionsOf } from "../../analysis/compactions/compactions.ts";
import { conversationOf, type Conversation, type Entry } from "../../analysis/conversation/conversation.ts";
import type { Finding } from "../../analysis/findings/finding.ts";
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
  read?: { title: string; turns: number; compactions: number; findings: Finding[]; warnings: string[] };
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
  /** Once for each entry, in order. The watch waits for it. */
  onEnded?(ended: Ended): unknown;
  /** Once for a finding, however often it repeats, and after the entry that it is in. */
  onFinding?(found: { session: SessionName; finding: Finding }): unknown;
}

interface Surroundings {
  folder: StateFolder;
  newSnapshots(): Snapshots;
  listeners: Listeners;
}

const keyOf = ({ rule, blame, severity, rootIds }: Finding): string => `${rule} ${blame} ${severity} ${rootIds[0]}`;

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
  /** The id of the last entry that is no news. */
  #toldUpTo?: number;
  /** By finding, the last entry that it was known in; infinite once it has been told. */
  readonly #findings = new Map<string, number>();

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
    let news: { ended: Ended[]; found: Finding[] };
    try {
      const session = await this.#readOn();
      if (!session) return false;
      news = this.#examine(session);
      this.#failed = undefined;
    } catch (error) {
      await this.close();
      this.#failed = { version, at: Date.now() };
      this.#state = { read: this.#state.read, problem: mask(messageOf(error)) };
      return true;
    }
    const { listeners } = this.#around;
    for (const ended of news.ended) await listeners.onEnded?.(ended);
    for (const finding of news.found) await listeners.onFinding?.({ session: this.#name, finding });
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

  #examine(watched: WatchedSession): { ended: Ended[]; found: Finding[] } {
    const conversation = conversationOf(watched.source);
    const { entries } = conversation;
    const { title, turns, compactions, rulesFailed, findings: all } = summaryOf(conversation);
    // What a rule makes of half a turn may not hold for the whole.
    const findings = masked(all.filter(({ rootIds }) => rootIds.some((id) => !conversation.entry(id)?.isRunning)));
    const failures = rulesFailed.map(
      ({ id, error }) => `The rule ${id} failed, so it may have missed something: ${error}`,
    );
    const warnings = [...failures, ...watched.status.warnings].slice(0, LISTED_WARNINGS).map(mask);
    const read = { title, turns, compactions: compactionCount(conversation, compactions), findings, warnings };
    this.#state = { read, isRunning: entries.at(-1)?.isRunning ?? false };

    const isFirst = this.#toldUpTo === undefined;
    const since = this.#toldUpTo ?? (this.#atStart ? watched.lastEntryOf(this.#atStart) : 0);
    const over = entries.filter(({ isRunning }) => !isRunning);
    // A session that was taken back to an earlier point has fewer entries, and the next is news again.
    this.#toldUpTo = Math.min(Math.max(since, over.at(-1)?.id ?? 0), entries.at(-1)?.id ?? 0);
    const ended = over
      .filter(({ id }) => id > since)
      .map((entry) => ({
        session: this.#name,
        conversation,
        entry,
        findings: findings.filter(({ rootIds }) => rootIds.includes(entry.id)),
      }));
    const found = findings.filter((finding) => {
      const last = Math.max(...finding.rootIds.filter((id) => !conversation.entry(id)?.isRunning).slice(-1));
      const isNews = last > (this.#findings.get(keyOf(finding)) ?? (isFirst ? since : 0));
      if (isNews || !this.#findings.has(keyOf(finding))) this.#findings.set(keyOf(finding), isNews ? Infinity : last);
      return isNews;
    });
    return { ended, found };
  }
}
