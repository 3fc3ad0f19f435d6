import type { DatabaseSync } from "node:sqlite";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { GatewaySetup, Surroundings, Utterance } from "../../domain/gateway.ts";
import type { HistoryItem } from "../../domain/requests/items.ts";
import type { PromptReport } from "../../domain/topics.ts";
import { ContentStore } from "../../recording/content.ts";
import { InputError } from "../../support/errors.ts";
import { historyOfItems } from "../codex/history.ts";
import type { Event, History, Item, ItemSource } from "../index/file-index.ts";
import type { Fields, LineRange } from "../index/line-file.ts";
import type { FileStatus } from "../index/status.ts";
import type { OpenFile } from "../opened.ts";
import { FileSource } from "../source/file-source.ts";
import { INDEX_ID, type GraphLink, type IndexGraph, type StoredItem } from "./index-graph.ts";

type Read = (id: number) => unknown;

function itemsOf({ items }: IndexGraph, read: Read): Item[] {
  const storedAs = ({ start }: LineRange): StoredItem => items[start] as StoredItem;
  const bytesAt = (place: LineRange): string =>
    Buffer.from(JSON.stringify(read(storedAs(place).threadItem ?? storedAs(place).message))).toString("latin1");
  const ofTranscript: ItemSource = {
    lines: { bytesAt, imageBytesAt: () => 0 },
    message: (item) => read(storedAs(item).message) as AgentMessage,
  };
  const ofThread: ItemSource = {
    ...ofTranscript,
    threadItem: (item) => read(storedAs(item).threadItem ?? 0) as HistoryItem,
  };
  return items.map((stored, start) => {
    const source = stored.threadItem === undefined ? ofTranscript : ofThread;
    return { ...stored, source, start, position: start, length: stored.bytes };
  });
}

function eventsOf(graph: IndexGraph, read: Read): Event[] {
  const items = itemsOf(graph, read);
  const nodes = graph.nodes.map((node) => (Array.isArray(node) ? [] : {}));
  const follow = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value;
    const link = value as GraphLink;
    if ("node" in link) return nodes[link.node];
    if ("item" in link) return items[link.item];
    if ("payload" in link) return () => read(link.payload);
    return ({ start }: Item) => link.covers.some(([from, to]) => start >= from && start < to);
  };
  for (const [at, node] of graph.nodes.entries())
    for (const [name, value] of Object.entries(node)) (nodes[at] as Fields)[name] = follow(value);
  return nodes[0] as Event[];
}

/** The context that the first of some events began with or, with none, that the last of all left. */
function contextBefore([next]: Event[], last: Event | undefined): Item[] {
  const itemsIn = ({ items, length }: History): Item[] => items.slice(0, length);
  if (next || !last) return next ? itemsIn(next.before) : [];
  if (last.kind === "turn")
    return [...itemsIn(last.resumed?.with ?? last.before), ...last.items.slice(last.resumed?.from)];
  return last.after.length > 0 || (last.kind === "change" && !last.isCommand) ? last.after : itemsIn(last.before);
}

/** An export of another program's session. It takes over `db`. */
export function openIndexed(
  db: DatabaseSync,
  known: Pick<FileStatus, "path" | "format" | "formatName" | "title" | "pins">,
): OpenFile {
  const [blob, payload] = ["SELECT json FROM content WHERE hash = ?", "SELECT packed FROM payloads WHERE id = ?"].map(
    (text) => db.prepare(text),
  );
  const content = new ContentStore({ get: (hash) => blob?.get(hash)?.json as string | undefined, putIfAbsent() {} });
  const read: Read = (id) => {
    const packed = payload?.get(id)?.packed;
    return typeof packed === "string" ? content.read(packed) : undefined;
  };
  const graph = read(INDEX_ID) as IndexGraph | undefined;
  if (!graph) throw new InputError("it is damaged: its index is missing");
  const [events, { status, around: ids }] = [eventsOf(graph, read), graph];
  const around: Surroundings = {
    gateway: read(ids.gateway) as GatewaySetup | undefined,
    promptReport: () => read(ids.promptReport) as PromptReport | undefined,
    saidBefore: () => (read(ids.saidBefore) as Utterance[] | undefined) ?? [],
  };
  const source = new FileSource({ events, around }, status.estimated ? Infinity : 0);
  return {
    source,
    status: { ...status, ...known },
    canReadOn: false,
    readOn: () => Promise.resolve(),
    history: (before = Infinity) => historyOfItems(contextBefore(source.eventsFrom(before), events.at(-1))),
    [Symbol.dispose]: () => db.close(),
  };
}
