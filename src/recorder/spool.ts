import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { SPOOL_SUFFIX, spoolPrefixOf, type Payload, type SpoolRecord } from "../lifecycle/formats/spool/records.ts";
import { messageOf } from "../lifecycle/support/errors.ts";
import { mask } from "../lifecycle/support/secrets.ts";
import { copyOf } from "./plain.ts";
import { Segment, type SessionName } from "./segment.ts";

const DAY_MS = 86_400_000;
/** Old records go a file at a time, so one file may take only this share of the caps. */
const FILE_SHARE = 1 / 4;
/** What it keeps in the gateway's memory. */
const OPEN_SEGMENTS = 256;
const MAX_HELD_CHARS = 32_000_000;
/** Wherever a result has one of these, it may be the host's own, with its keys. */
const NEVER_WRITTEN = ["config", "runtimeContext", "legacyParams"];

export interface Caps {
  maxMegabytes: number;
  maxDays: number;
}

export const DEFAULT_CAPS: Caps = { maxMegabytes: 512, maxDays: 7 };

/** Turns a call's parameters or result into what is stored of them. */
export type Store = (value: unknown) => Payload;

function payloadOf(value: unknown, segment: Segment): Payload {
  const { messages, ...rest } = Object(value) as Record<string, unknown>;
  if (!Array.isArray(messages)) return copyOf(value, NEVER_WRITTEN) as Payload;
  return { ...(copyOf(rest, NEVER_WRITTEN) as Payload), messages: segment.addMessages(messages) };
}

/** The folder that the recorder writes to. Nothing here throws: a fault loses its record, and is counted. */
export class Spool {
  caps = DEFAULT_CAPS;
  lost = 0;
  lastFault?: string;
  recordedAt?: number;
  readonly #dir: string;
  /** By session id, the one that was used last at the end. */
  readonly #segments = new Map<string, Segment>();
  readonly #untold = new Map<string, number>();
  #bytes = Infinity;
  #count = 0;

  constructor(dir: string) {
    this.#dir = dir;
  }

  write(session: SessionName, recordOf: (store: Store) => SpoolRecord): void {
    const { sessionId } = session;
    try {
      const segment = this.#segmentFor(session);
      const count = this.#untold.get(sessionId);
      try {
        segment.add(recordOf((value) => payloadOf(value, segment)));
      } finally {
        // After a write that fails, nobody knows what the file holds. The next record then begins a new one.
        this.#segments.delete(sessionId);
        if (count) segment.add({ type: "lost", at: Date.now(), count, reason: this.lastFault ?? "" });
        this.#bytes += segment.write();
        this.#untold.delete(sessionId);
        this.#segments.set(sessionId, segment);
      }
      this.recordedAt = Date.now();
      this.#keepWithinLimits();
    } catch (error) {
      this.#noteFault(error);
      if (this.#untold.size < OPEN_SEGMENTS) this.#untold.set(sessionId, (this.#untold.get(sessionId) ?? 0) + 1);
    }
  }

  /** For any of the recorder's own work. */
  quietly<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      return void this.#noteFault(error);
    }
  }

  /** Removes the files that are past the age, and then the oldest until the rest leave some room. */
  prune(): void {
    this.#bytes = 0;
    if (!existsSync(this.#dir)) return;
    const files = readdirSync(this.#dir)
      .filter((name) => name.endsWith(SPOOL_SUFFIX))
      .map((name) => join(this.#dir, name))
      .flatMap((path) => {
        const stats = statSync(path, { throwIfNoEntry: false });
        return stats ? { path, size: stats.size, mtimeMs: stats.mtimeMs } : [];
      })
      .toSorted((a, b) => b.mtimeMs - a.mtimeMs);
    const oldest = Date.now() - this.caps.maxDays * DAY_MS * (1 - FILE_SHARE);
    for (const { path, size, mtimeMs } of files) {
      if (size > 0 && mtimeMs >= oldest && this.#bytes + size <= this.#maxBytes * (1 - FILE_SHARE / 2))
        this.#bytes += size;
      else rmSync(path, { force: true });
    }
  }

  get #maxBytes(): number {
    return this.caps.maxMegabytes * 1024 * 1024;
  }

  #noteFault(error: unknown): void {
    this.lost += 1;
    this.lastFault = error instanceof Error ? mask(messageOf(error)) : "something other than an error was thrown";
  }

  #segmentFor(session: SessionName): Segment {
    const open = this.#segments.get(session.sessionId);
    const hasRoom = open && open.bytes < this.#maxBytes * FILE_SHARE;
    const isYoung = open && Date.now() - open.startedAt < this.caps.maxDays * DAY_MS * FILE_SHARE;
    if (hasRoom && isYoung && statSync(open.path, { throwIfNoEntry: false })?.size === open.bytes) return open;
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    const name = `${Date.now()}-${process.pid}-${String((this.#count += 1)).padStart(6, "0")}`;
    return new Segment(join(this.#dir, spoolPrefixOf(session.sessionId) + name + SPOOL_SUFFIX), session);
  }

  #keepWithinLimits(): void {
    if (this.#bytes > this.#maxBytes) this.prune();
    let held = 0;
    for (const [age, [sessionId, segment]] of [...this.#segments].toReversed().entries()) {
      if (age >= OPEN_SEGMENTS) this.#segments.delete(sessionId);
      else if ((held += segment.heldChars) > MAX_HELD_CHARS && segment.heldChars > 0) segment.release();
    }
  }
}
