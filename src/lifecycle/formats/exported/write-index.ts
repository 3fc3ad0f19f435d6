import type { DatabaseSync } from "node:sqlite";
import type { Doubt } from "../../domain/held.ts";
import type { SpanKind } from "../../domain/spans.ts";
import { ContentStore } from "../../recording/content.ts";
import type { Exportable } from "../../recording/masked-copy.ts";
import { INDEXED_SCHEMA } from "../../recording/schema.ts";
import { INDEXED_SHAPES, shapesOf, USER_DATA, type Shape } from "../../recording/vocabulary.ts";
import { sum } from "../../support/basics.ts";
import { formatBytes, MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";
import { masked } from "../../support/secrets.ts";
import { withoutUndefined } from "../../support/values.ts";
import type { Event, Item } from "../index/file-index.ts";
import type { FileStatus } from "../index/status.ts";
import { FileSource } from "../source/file-source.ts";
import { INDEX_ID, ITEM_FIELDS, type GraphLink, type IndexGraph, type StoredItem } from "./index-graph.ts";

/** Reading its texts back, to show that nothing is left in them, takes memory in proportion. */
const MAX_TEXT_BYTES = 256 * MEGABYTE;

const isItem = (value: object): value is Item => "source" in value && "start" in value;

/** By the name of each function in an index, what it returns. */
function shapeOfCall(name: string, owner: { kind?: SpanKind }): Shape {
  if (name === "describe") return INDEXED_SHAPES.compaction;
  if (name === "traced" || name === "request") return shapesOf("request").input;
  if ((name === "input" || name === "output") && owner.kind) return shapesOf(owner.kind)[name];
  throw new Error(`An export has no place for ${name}`);
}

function rangesOf(items: Item[], covers: Doubt["covers"]): [from: number, to: number][] {
  const ranges: [number, number][] = [];
  for (const [at, item] of items.entries()) {
    const last = ranges.at(-1);
    if (!covers(item)) continue;
    if (last?.[1] === at) last[1] += 1;
    else ranges.push([at, at + 1]);
  }
  return ranges;
}

class GraphWriter {
  readonly #put: (value: unknown, shape: Shape) => number;
  readonly #nodes: object[] = [];
  readonly #items: Item[] = [];
  /** An item that only marks where an event opens may have no line of its own. */
  readonly #readable = new Set<object>();
  readonly #links = new Map<object, GraphLink>();
  /** A checksum could give away a short text that is masked, so each is replaced by a serial number. */
  readonly #prints = new Map<string | number, number>();
  readonly #doubts: (() => void)[] = [];

  constructor(put: (value: unknown, shape: Shape) => number) {
    this.#put = put;
  }

  graphOf(events: Event[]): Pick<IndexGraph, "nodes" | "items"> {
    this.#link(events);
    for (const fillIn of this.#doubts) fillIn();
    if (sum(this.#items, ({ bytes }) => bytes) > MAX_TEXT_BYTES)
      throw new InputError(`it has more than the ${formatBytes(MAX_TEXT_BYTES)} of text that an export can hold`);
    return { nodes: this.#nodes, items: this.#items.map((item) => this.#stored(item)) };
  }

  #link(value: unknown, field?: string): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (field !== "opening" && isItem(value)) this.#readable.add(value);
    const known = this.#links.get(value);
    if (known) return known;
    const link = isItem(value) ? { item: this.#items.push(value) - 1 } : { node: this.#nodes.push({}) - 1 };
    this.#links.set(value, link);
    if (link.node !== undefined)
      this.#nodes[link.node] = Array.isArray(value) ? value.map((each) => this.#link(each)) : this.#fieldsOf(value);
    return link;
  }

  #fieldsOf(owner: object): object {
    const fields = Object.entries(withoutUndefined(owner)).map(([name, value]: [string, unknown]) => {
      if (typeof value !== "function") return [name, this.#link(value, name)];
      if (name !== "covers") return [name, { payload: this.#put(value.call(owner, masked), shapeOfCall(name, owner)) }];
      const link: GraphLink = { covers: [] };
      this.#doubts.push(() => (link.covers = rangesOf(this.#items, value as Doubt["covers"])));
      return [name, link];
    });
    return Object.fromEntries(fields) as object;
  }

  #stored(item: Item): StoredItem {
    const { source, key, checksum, callPrints } = item;
    const isReadable = this.#readable.has(item);
    const serial = (print: string | number): number => {
      if (!this.#prints.has(print)) this.#prints.set(print, -1 - this.#prints.size);
      return this.#prints.get(print) as number;
    };
    return {
      ...(Object.fromEntries(ITEM_FIELDS.map((name) => [name, item[name]])) as Pick<
        Item,
        (typeof ITEM_FIELDS)[number]
      >),
      key: key === undefined ? key : serial(key),
      checksum: checksum === undefined ? checksum : serial(checksum),
      callPrints: callPrints?.map(serial),
      message: this.#put(isReadable ? source.message(item) : undefined, INDEXED_SHAPES.message),
      threadItem:
        source.threadItem && this.#put(isReadable ? source.threadItem(item) : undefined, INDEXED_SHAPES.threadItem),
    };
  }
}

/** Another program's session with all its layers. It is the index itself, so every answer about the export is the same. */
export function exportableIndex(source: FileSource, status: FileStatus): Exportable {
  const blobs = new Map<string, string>();
  const blobOf = (hash: string): string | undefined => blobs.get(hash);
  const content = new ContentStore({ get: blobOf, putIfAbsent: (hash, json) => void blobs.set(hash, json) });

  function write(into: DatabaseSync, copy: (packed: string, shape: Shape) => string): void {
    into.exec(INDEXED_SCHEMA);
    const insert = into.prepare("INSERT INTO payloads VALUES (?, ?)");
    let count = INDEX_ID;
    const put = (value: unknown, shape: Shape, id = (count += 1)): number => {
      if (value !== undefined) insert.run(id, copy(content.write(JSON.parse(JSON.stringify(value))), shape));
      return id;
    };
    const { conversationId, messageCount, contextMessageCount, warnings, cannotShow, estimated, watched } = status;
    const events = source.eventsFrom(0);
    const { gateway, promptReport, saidBefore } = source.around ?? {};
    const begun = events.find(({ kind }) => kind === "turn")?.startedAt;
    const graph: IndexGraph = {
      status: { conversationId, messageCount, contextMessageCount, warnings, cannotShow, estimated, watched },
      ...new GraphWriter(put).graphOf(events),
      around: {
        gateway: put(gateway, USER_DATA),
        promptReport: put(promptReport?.(), INDEXED_SHAPES.index),
        saidBefore: put(begun && saidBefore?.(begun), INDEXED_SHAPES.index),
      },
    };
    put(graph, INDEXED_SHAPES.index, INDEX_ID);
  }
  return { source, blobOf, write };
}
