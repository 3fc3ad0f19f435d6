import { closingBracket } from "./nesting.ts";

/** A longer text is nearly all images, and is not worth its memory. */
const MAX_KEPT_CHARS = 16_000_000;

/** Parses JSON objects in which one list goes on from that of the object before, and parses only what it adds. */
export class GrowingJson {
  readonly #field: string;
  /** The last text up to the end of its list's items, where in it they begin, and what they are. */
  #last?: { start: string; opening: number; items: unknown[] };

  constructor(field: string) {
    this.#field = field;
  }

  /** As `JSON.parse`. Results share their list's items, which must not be changed. */
  parse(json: string): unknown {
    const { start = "", opening = 0, items = [] } = this.#last ?? {};
    const goesOn = items.length > 0 && json[start.length] === "," && json.slice(0, start.length) === start;
    if (!goesOn) return this.#parseWhole(json);
    const value = JSON.parse(start.slice(0, opening) + json.slice(start.length + 1)) as Record<string, unknown[]>;
    value[this.#field] = items.concat(value[this.#field]);
    return this.#keep(value, json, opening, start.length);
  }

  #parseWhole(json: string): unknown {
    const value: unknown = JSON.parse(json);
    const name = `"${this.#field}":[`;
    const at = json.length > MAX_KEPT_CHARS ? -1 : json.indexOf(name);
    const isOwnField = at > 0 && json[at - 1] !== "\\" && closingBracket(json, at) === json.length - 1;
    return isOwnField ? this.#keep(value as Record<string, unknown[]>, json, at + name.length) : value;
  }

  #keep(value: Record<string, unknown[]>, json: string, opening: number, unread = opening): unknown {
    const [start, items] = [json.slice(0, closingBracket(json, unread)), value[this.#field]];
    this.#last = items && json.length <= MAX_KEPT_CHARS ? { start, opening, items: items.slice() } : undefined;
    return value;
  }
}
