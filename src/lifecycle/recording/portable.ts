import { renameSync, rmSync } from "node:fs";
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { neutralize } from "../projection/format.ts";
import { isSecretName, MASK, maskCredentials } from "../support/credentials.ts";
import { rewriteStored, type Rewrite } from "./content.ts";
import { USER_MASK, type ExportPreview, type ExportRequest, type PreviewRange } from "./export-request.ts";
import { SCHEMA, type StoredRecording } from "./stored.ts";

const SHOWN_CHARS = 2000;
/** A plain word in one of these is the recording's own vocabulary, which a mask such as "user" must not break. */
const STRUCTURAL_FIELDS = /^(?:type|role|status|purpose|mode|direction|level|source|action|trigger|backend|via|phase)$/;
const PLAIN_WORD = /^[a-z][a-z_-]*$/i;

/** A recording with its masks applied, which is written to `into` as it is gone through. */
class MaskedCopy implements Rewrite {
  readonly texts = new Set<string>();
  readonly #masks: RegExp[];
  readonly #matches: number[];
  readonly #secrets: string[];
  readonly #from: DatabaseSync;
  readonly #into?: DatabaseSync;
  readonly #names = new Map<string, string>();

  constructor(from: DatabaseSync, into: DatabaseSync | undefined, masks: string[], secrets: string[]) {
    this.#from = from;
    this.#into = into;
    this.#secrets = secrets;
    this.#matches = masks.map(() => 0);
    this.#masks = masks.map((mask) => {
      const escaped = JSON.stringify(mask).slice(1, -1);
      const spellings = new Set([escaped, neutralize(escaped), mask, neutralize(mask)]);
      return new RegExp([...spellings].map((each) => each.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|"), "giu");
    });
  }

  /** How often each mask applied. */
  get matches(): number[] {
    return this.#matches;
  }

  text(text: string, field: string): string {
    if (STRUCTURAL_FIELDS.test(field) && PLAIN_WORD.test(text)) return text;
    // Masks may overlap, so each looks at the original.
    const safe = isSecretName(field) ? MASK : maskCredentials(text, this.#secrets);
    const ranges = this.#masks.flatMap((mask, index) => {
      const found = [...safe.matchAll(mask)].map((match) => [match.index, match.index + match[0].length] as const);
      this.#matches[index] = (this.#matches[index] ?? 0) + found.length;
      return found;
    });
    let [result, at] = ["", 0];
    for (const [start, end] of ranges.toSorted(([a], [b]) => a - b)) {
      if (start >= at) result += safe.slice(at, start) + USER_MASK;
      at = Math.max(at, end);
    }
    result += safe.slice(at);
    if (result.trim() !== "") this.texts.add(result);
    return result;
  }

  field(name: string): string {
    return PLAIN_WORD.test(name) ? name : this.text(name, "");
  }

  /** Blobs are numbered afresh, since the hash of a short text would give away what was masked in it. */
  ref(hash: string, field: string): string {
    const known = this.#names.get(hash);
    if (known) return known;
    const name = String(this.#names.size);
    this.#names.set(hash, name);
    const stored = this.#from.prepare("SELECT json FROM content WHERE hash = ?").get(hash)?.json;
    const json = rewriteStored(String(stored), this, field);
    this.#into?.prepare("INSERT INTO content VALUES (?, ?)").run(name, json);
    return name;
  }

  run(recording: StoredRecording, { title, pins }: ExportRequest): void {
    const about = { title: this.text(title, ""), pins: pins.map((pin) => this.text(pin, "")) };
    this.#into?.prepare("INSERT INTO about VALUES (?)").run(JSON.stringify(about));
    // A reply that streams in is cut at any point, so no mask would match it. Its whole text is in a later frame.
    const fragments = recording
      .spans({ kinds: ["frame"] })
      .filter((span) => /delta$/i.test(recording.input(span).method ?? ""));
    const leftOut = new Set<unknown>(fragments.map(({ id }) => id));

    for (const row of this.#from.prepare("SELECT * FROM spans ORDER BY id").iterate()) {
      if (leftOut.has(row.id)) continue;
      for (const column of ["input", "output", "error"]) row[column] &&= rewriteStored(String(row[column]), this);
      const values: SQLInputValue[] = Object.values(row);
      this.#into?.prepare(`INSERT INTO spans VALUES (${values.map(() => "?").join()})`).run(...values);
    }
  }
}

interface Source {
  file: string;
  recording: StoredRecording;
  secrets: string[];
}

/** Every distinct text that the export would hold, as it would hold it. */
export function previewExport(
  { file, recording, secrets }: Source,
  request: ExportRequest,
  range: PreviewRange,
): ExportPreview {
  using from = new DatabaseSync(file, { readOnly: true });
  const copy = new MaskedCopy(from, undefined, request.masks, secrets);
  copy.run(recording, request);
  const wanted = range.filter.toLowerCase();
  const found = [...copy.texts].filter((text) => text.toLowerCase().includes(wanted));
  const excerptOf = (text: string): string => {
    const start = Math.max(0, text.toLowerCase().indexOf(wanted) - SHOWN_CHARS / 2);
    return `${start > 0 ? "…" : ""}${text.slice(start, start + SHOWN_CHARS)}${text.length > start + SHOWN_CHARS ? "…" : ""}`;
  };
  return {
    total: found.length,
    texts: found.slice(range.offset, range.offset + range.limit).map(excerptOf),
    matches: copy.matches,
    textsWithCredentials: [...copy.texts].filter((text) => text.includes(MASK)).length,
  };
}

/** A new database, so that no unmasked text is left in a free page. It takes the place of `target` once it is whole. */
export function writeExport({ file, recording, secrets }: Source, request: ExportRequest, target: string): void {
  const partial = `${target}.${process.pid}.partial`;
  try {
    {
      using from = new DatabaseSync(file, { readOnly: true });
      using into = new DatabaseSync(partial);
      into.exec(`PRAGMA journal_mode = OFF; BEGIN; ${SCHEMA}`);
      new MaskedCopy(from, into, request.masks, secrets).run(recording, request);
      into.exec("COMMIT");
    }
    renameSync(partial, target);
  } finally {
    rmSync(partial, { force: true });
  }
}
