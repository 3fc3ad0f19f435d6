import { DatabaseSync } from "node:sqlite";
import { LRUCache } from "lru-cache";
import type { ConversationSource } from "../domain/source.ts";
import { MASK } from "../support/credentials.ts";
import { InputError, messageOf } from "../support/errors.ts";
import { rewriteStored, type Rewrite } from "./content.ts";
import type { ExportPreview, ExportRequest, PreviewRange, Remainder } from "./export-request.ts";
import { MaskedCopy, type Exportable } from "./masked-copy.ts";
import { aboutIn, INDEXED_VERSION, versionOfRecording } from "./schema.ts";
import { textsHolding, UserMasks } from "./user-masks.ts";
import { isEncoded } from "./vocabulary.ts";

const SHOWN_CHARS = 2000;
const NAMED_REMAINS = 5;

type Draft = Pick<ExportPreview, "texts" | "matches" | "remains">;

/** Every distinct text of a finished export, the names of fields and spans last. It trusts nothing about the masking. */
function textsIn(db: DatabaseSync): string[] {
  const { title, pins } = aboutIn(db);
  const [texts, names] = [new Set([title, ...pins]), new Set<string>()];
  const blobs = db.prepare("SELECT hash, json FROM content").all();
  const unread = new Map(blobs.map(({ hash, json }) => [hash, json]));
  const collector: Rewrite<undefined> = {
    value(value) {
      if (typeof value === "string") texts.add(value);
      return value;
    },
    key(name) {
      names.add(name);
      return name;
    },
    enter: () => undefined,
    ref(hash) {
      collect(unread.get(hash));
      unread.delete(hash);
      return hash;
    },
  };
  function collect(stored: unknown): void {
    if (typeof stored === "string") rewriteStored(stored, collector, undefined);
  }
  for (const { kind, input, output, error } of db.prepare("SELECT * FROM spans ORDER BY id").iterate()) {
    names.add(String(kind));
    for (const stored of [input, output, error]) collect(stored);
  }
  if (versionOfRecording(db) === INDEXED_VERSION)
    for (const { packed } of db.prepare("SELECT packed FROM payloads ORDER BY id = 0, id").iterate()) collect(packed);
  for (const stored of unread.values()) collect(stored);
  return [...texts.union(names)].filter((text) => text.trim() !== "");
}

/** Writes the export to `target`, and then reads it back for what remains. */
function exportTo(target: string, source: Exportable, request: ExportRequest): Draft {
  using into = new DatabaseSync(target);
  const masks = new UserMasks(request.masks);
  new MaskedCopy(source, into, masks).write(request);

  const texts = textsIn(into);
  const readable = texts.filter((text) => !isEncoded(text));
  const remains = request.masks
    .map((mask) => ({ mask, texts: textsHolding(readable, mask).slice(0, NAMED_REMAINS) }))
    .filter((remainder) => remainder.texts.length > 0);
  return { texts, matches: masks.matches, remains };
}

/** Scrolling asks for the same export again and again. */
const drafts = new LRUCache<ConversationSource, { key: string; roots: unknown; draft: Draft }>({
  max: 1,
  ttl: 60_000,
  ttlAutopurge: true,
});

function draftOf(exportable: Exportable, request: ExportRequest): Draft {
  const { source } = exportable;
  const [known, key, roots] = [drafts.get(source), JSON.stringify(request), source.roots()];
  const draft = known?.key === key && known.roots === roots ? known.draft : exportTo(":memory:", exportable, request);
  drafts.set(source, { key, roots, draft });
  return draft;
}

/** Every distinct text that the export would hold, as it would hold it. */
export function previewExport(source: Exportable, request: ExportRequest, range: PreviewRange): ExportPreview {
  const { texts, matches, remains } = draftOf(source, request);
  const wanted = range.filter.toLowerCase();
  const found = texts.filter((text) => text.toLowerCase().includes(wanted));
  const excerptOf = (text: string): string => {
    const start = Math.max(0, text.toLowerCase().indexOf(wanted) - SHOWN_CHARS / 2);
    return `${start > 0 ? "…" : ""}${text.slice(start, start + SHOWN_CHARS)}${text.length > start + SHOWN_CHARS ? "…" : ""}`;
  };
  return {
    total: found.length,
    offset: range.offset,
    texts: found.slice(range.offset, range.offset + range.limit).map(excerptOf),
    matches,
    remains,
    textsWithCredentials: texts.filter((text) => text.includes(MASK)).length,
  };
}

/** `target` is an empty file, so that no unmasked text is left in a free page. */
export function writeExport(source: Exportable, request: ExportRequest, target: string): Remainder[] {
  try {
    return exportTo(target, source, request).remains;
  } catch (error) {
    throw new InputError(`The export could not be saved: ${messageOf(error)}`);
  }
}
