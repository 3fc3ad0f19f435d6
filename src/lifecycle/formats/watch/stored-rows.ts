import { appendFileSync, rmSync } from "node:fs";
import type { DatabaseSync } from "node:sqlite";
import { crc32 } from "node:zlib";
import { lineOfRow } from "../openclaw/store.ts";
import type { CaughtUp } from "./transcripts.ts";

const WRITTEN_AT_ONCE = 1_000_000;
/** A rewrite of an older row has the whole session read anew. */
const RECENT_ROWS = 200;

interface Copied {
  seq: number;
  crc: number;
  /** In the session, and in the file. */
  row: number;
  position: number;
}

/**
 * A session's rows, copied into a private file as they come. In every turn on Codex, OpenClaw rewrites the prompt's
 * row. The rows from that one on are then copied again, so that the turns before it need not be.
 */
export class StoredRows {
  readonly path: string;
  readonly #sessionId: string;
  #recent: Copied[] = [];
  /** From each of these positions on, so many lines of the file are void. */
  readonly #shifts = [{ position: 0, by: 0 }];
  #lines = 0;
  #generation?: unknown;
  #isBroken = false;

  constructor(sessionId: string, path: string) {
    this.#sessionId = sessionId;
    this.path = path;
  }

  /** Which of the session's rows a line of the file is, from 0. */
  rowAt(position: number): number {
    return position - (this.#shifts.findLast((shift) => shift.position <= position)?.by ?? 0);
  }

  /** `generation` changes with each rewrite. */
  catchUp(db: DatabaseSync, generation: unknown): CaughtUp {
    const rowsFrom = (seq: number): Iterable<Record<string, unknown>> =>
      db
        .prepare("SELECT * FROM transcript_events WHERE session_id = ? AND seq >= ? ORDER BY seq")
        .iterate(this.#sessionId, seq);
    const countUpTo = ({ seq }: Copied): unknown =>
      db
        .prepare("SELECT count(*) AS n FROM transcript_events WHERE session_id = ? AND seq <= ?")
        .get(this.#sessionId, seq)?.n;
    const [oldest, newest] = [this.#recent[0], this.#recent.at(-1)];
    if (this.#isBroken || (newest && countUpTo(newest) !== newest.row + 1)) return "rewritten";

    let changed: Copied | undefined;
    if (oldest && generation !== this.#generation) {
      const now = new Map(Array.from(rowsFrom(oldest.seq), (row) => [row.seq, crc32(lineOfRow(row))]));
      changed = this.#recent.find(({ seq, crc }) => now.get(seq) !== crc);
      if (!changed || changed === oldest) return "rewritten";
      this.#recent = this.#recent.slice(0, this.#recent.indexOf(changed));
      this.#shifts.push({ position: this.#lines, by: this.#lines - changed.row });
    }
    // If this fails halfway, nobody knows what the file holds.
    this.#isBroken = true;
    this.#append(rowsFrom(changed?.seq ?? (newest ? newest.seq + 1 : 0)));
    [this.#generation, this.#isBroken] = [generation, false];
    return { voidFrom: changed?.position };
  }

  discard(): void {
    rmSync(this.path, { force: true });
  }

  #append(rows: Iterable<Record<string, unknown>>): void {
    let text = "";
    const write = (): void => appendFileSync(this.path, text, { mode: 0o600 });
    for (const row of rows) {
      const [line, position] = [lineOfRow(row), this.#lines++];
      this.#recent.push({ seq: Number(row.seq), crc: crc32(line), row: this.rowAt(position), position });
      if (this.#recent.length > RECENT_ROWS) this.#recent.shift();
      if ((text += line).length < WRITTEN_AT_ONCE) continue;
      write();
      text = "";
    }
    write();
  }
}
