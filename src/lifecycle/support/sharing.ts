import { looksLikeBase64 } from "./base64.ts";
import { MEGABYTE } from "./bytes.ts";
import { isSameJson, isImmutable, mapChildren, markImmutable } from "./snapshot.ts";
import { isRecord } from "./values.ts";

/** Begins a reference. A real text that begins with it has it twice. */
const MARK = "\0";
/** Several sessions share a channel, and each has its history, its assembly and its request. */
const LIST_SLOTS = 24;
/** More than the largest transcript holds. */
const MAX_KNOWN_CHARS = 300 * MEGABYTE;

/** `count` items of the list in the slot `from`, and then `rest`. The result goes into the slot `to`. */
type ListDelta = [mark: typeof MARK, from: number, start: number, count: number, to: number, ...rest: unknown[]];

interface Match {
  from: number;
  start: number;
  count: number;
}

interface Control {
  keep?: [id: string, text: string];
  release?: { ids: string[]; lists: boolean };
}

/**
 * One end of an ordered channel on which nothing large travels twice. An image goes ahead in a frame of its own, and
 * from then on both ends know it by an id. An immutable list of objects goes as what it adds to one that went before.
 */
export class Sharing {
  readonly #name: string;
  /** The texts that the other end holds for this one, and those that this end holds for the other. */
  readonly #known = new Map<string, string>();
  readonly #held = new Map<string, string>();
  /** The most recently used comes last. */
  readonly #sentLists = new Map<number, unknown[]>();
  readonly #receivedLists = new Map<number, unknown[]>();
  #knownChars = 0;
  #lastId = 0;

  /** The two ends have different names. */
  constructor(name: "parent" | "child") {
    this.#name = name;
  }

  /** What to send for a message, in order. */
  framesOf(message: object): object[] {
    const frames: object[] = this.#knownChars > MAX_KNOWN_CHARS ? [this.#release([...this.#known.values()])] : [];
    const encode = (value: unknown, isInList = false): unknown => {
      if (typeof value === "string") return this.#encodeText(value, frames);
      if (isInList || !isShareable(value)) return mapChildren(value, (child) => encode(child, isInList));
      const { from, start, count, to } = this.#place(value);
      return [MARK, from, start, count, to, ...value.slice(count).map((item) => encode(item, true))];
    };
    const encoded = encode(message) as object;
    return [...frames, encoded];
  }

  /** A frame that lets the other end free all that it holds for this one. */
  releaseAll(): object {
    return this.#release([...this.#known.values()], true);
  }

  /** After a frame that could not be sent. */
  forgetLists(): void {
    this.#sentLists.clear();
  }

  /** Takes in a frame. It may be a message, or call for a frame in `answer`. */
  take(frame: unknown): { message?: unknown; answer?: object } {
    const { keep, release }: Control = isRecord(frame) ? frame : {};
    if (keep) this.#learn(...keep);
    else if (!release) return { message: this.#decode(frame) };
    else {
      for (const id of release.ids) this.#held.delete(id);
      if (release.lists) this.#receivedLists.clear();
      // Until this end has let go of them too, the other must hold them.
      const ids = new Set(release.ids).intersection(new Set(this.#known.values()));
      if (ids.size > 0) return { answer: this.#release([...ids]) };
    }
    return {};
  }

  #learn(id: string, text: string): void {
    this.#held.set(id, text);
    if (!this.#known.has(text)) this.#knownChars += text.length;
    this.#known.set(text, id);
  }

  #release(ids: string[], lists = false): Control {
    const released = new Set(ids);
    for (const [text, id] of this.#known)
      if (released.has(id) && this.#known.delete(text)) this.#knownChars -= text.length;
    if (lists) this.forgetLists();
    return { release: { ids, lists } };
  }

  #encodeText(text: string, ahead: object[]): string {
    if (!looksLikeBase64(text)) return text.startsWith(MARK) ? MARK + text : text;
    let id = this.#known.get(text);
    if (id === undefined) {
      id = `${this.#name}${(this.#lastId += 1)}`;
      this.#learn(id, text);
      ahead.push({ keep: [id, text] } satisfies Control);
    }
    return MARK + id;
  }

  /** Finds the sent list that has the most of this one's start. A list that only extends another takes its slot. */
  #place(list: unknown[]): Match & { to: number } {
    const lists = this.#sentLists;
    const fromStart = this.#bestMatch(list, () => 0);
    // A window that slides begins in the middle of the last one.
    const best =
      fromStart.count > 0
        ? fromStart
        : this.#bestMatch(list, (sent) => sent.findIndex((item) => isSameJson(list[0], item)));
    const [oldest = 0] = lists.keys();
    const isExtension = best.count === lists.get(best.from)?.length;
    const to = isExtension ? best.from : lists.size < LIST_SLOTS ? lists.size : oldest;
    lists.delete(to);
    lists.set(to, list);
    return { ...best, to };
  }

  #bestMatch(list: unknown[], startIn: (sent: unknown[]) => number): Match {
    let best = { from: 0, start: 0, count: 0 };
    for (const [from, sent] of [...this.#sentLists].toReversed()) {
      const start = startIn(sent);
      const most = start < 0 ? 0 : Math.min(list.length, sent.length - start);
      let count = 0;
      while (count < most && isSameItem(list[count], sent[start + count])) count += 1;
      if (count > best.count) best = { from, start, count };
      if (best.count > list.length / 2) break;
    }
    return best;
  }

  #decode(value: unknown): unknown {
    if (typeof value === "string" && value.startsWith(MARK))
      return value.startsWith(MARK, 1) ? value.slice(1) : this.#held.get(value.slice(1));
    if (!Array.isArray(value) || value[0] !== MARK) return mapChildren(value, (child) => this.#decode(child));
    const [, from, start, count, to, ...rest] = value as ListDelta;
    const shared = this.#receivedLists.get(from)?.slice(start, start + count) ?? [];
    const list = shared.concat(rest.map((item) => markImmutable(this.#decode(item))));
    this.#receivedLists.set(to, list);
    return list.slice();
  }
}

/** Items that were found to be equal have the same token, as a history's have with those that a plugin returned. */
const tokens = new WeakMap<object, symbol>();

function isSameItem(item: unknown, sent: unknown): boolean {
  if (item === sent) return true;
  if (!isRecord(item) || !isRecord(sent)) return false;
  const token = tokens.get(sent) ?? Symbol();
  if (tokens.get(item) === token) return true;
  if (!isSameJson(item, sent)) return false;
  tokens.set(item, token).set(sent, token);
  return true;
}

const isShareable = (value: unknown): value is unknown[] =>
  Array.isArray(value) && isImmutable(value) && isRecord(value[0]);
