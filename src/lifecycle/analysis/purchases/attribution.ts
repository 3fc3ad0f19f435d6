import type { Call } from "../../domain/calls.ts";
import { keyOfTopic, type Topic } from "../../domain/topics.ts";
import { firstWhere, sum } from "../../support/basics.ts";
import { lacksInstructions, type Context, type Part, type Stretch } from "../held/context.ts";
import type { Piece } from "../held/pieces.ts";
import { addCharge, noCharge, Shelf, type Charge } from "./shelf.ts";

/** One tool's result, over all the calls that carried it. */
export interface CarriedResult extends Charge {
  part: Part;
  /** The first of those calls. */
  since: Call;
}

interface Range {
  shelf: Shelf;
  from: number;
  to: number;
}

/** An unrecorded cut may have taken the items before some point. This is the first that it surely left. */
const firstSureIn = ({ length, isInDoubt }: Stretch): number =>
  isInDoubt ? firstWhere(length, (at) => !isInDoubt(at)) : 0;

/** Shares each call's input among the parts of its context, the cached prefix first. What no part explains is left over. */
export class Attribution {
  readonly #topics = new Map<string, Topic & Charge>();
  /** By topic, how many calls carried it. */
  readonly #carriers = new Map<string, number>();
  readonly #results = new Map<string | number, CarriedResult>();
  readonly #shelves = new Map<object, Shelf>();
  readonly #reported: Shelf;
  /** By shelf, how far each call that first reached further went. */
  readonly #reaches = new Map<Shelf, { to: number; call: Call }[]>();

  /** `reported` stands for the instructions where a context lacks them. */
  constructor(reported: Piece[] = []) {
    this.#shelves.set(this, (this.#reported = Shelf.of(reported)));
  }

  add(call: Call, context: Context): void {
    const { usage, cost, isCovered } = call;
    if (usage === "incomplete") return;
    const lead = lacksInstructions(context) ? [{ shelf: this.#reported, from: 0, to: this.#reported.length }] : [];
    const stretches = context.stretches.filter(({ length }) => length > 0);
    const own = stretches.map((stretch) => this.#rangeOf(stretch));
    const ranges = lead.concat(own);
    const [input, known] = [call.tokens, sum(ranges, ({ from, to }) => to - from)];
    // Our sizes can come to more than the provider's count, which is the one that was paid.
    const scale = Math.min(1, input / known);
    const rateOf = (dollars = 0, tokens: number, isCached: boolean): Charge => {
      const each = tokens > 0 ? (scale * dollars) / tokens : 0;
      const cachedTokens = isCached ? scale : 0;
      return {
        requests: 1,
        inputTokens: scale,
        cachedTokens,
        cost: isCovered ? 0 : each,
        listCost: isCovered ? each : 0,
      };
    };
    const cached = rateOf(cost?.shares.cacheRead, usage.cacheRead, true);
    const fresh = rateOf(cost && cost.shares.input + cost.shares.cacheWrite, input - usage.cacheRead, false);

    let cachedLeft = usage.cacheRead / scale;
    for (const range of ranges) {
      // What is unexplained is mostly instructions and tools, which come first.
      if (range === own[0]) cachedLeft -= Math.max(0, input - known);
      const { shelf, from, to } = range;
      const border = Math.min(to, from + Math.max(0, cachedLeft));
      shelf.charge(from, border, cached);
      shelf.charge(border, to, fresh);
      cachedLeft -= to - from;
      const reaches = this.#reaches.get(shelf) ?? [];
      this.#reaches.set(shelf, reaches);
      if (to > (reaches.at(-1)?.to ?? 0)) reaches.push({ to, call });
    }
    const carried = new Set<string>();
    for (const { shelf, from, to } of ranges) shelf.addTopicsIn(from, to, carried);
    for (const key of carried) this.#carriers.set(key, (this.#carriers.get(key) ?? 0) + 1);
    // One that no later call can share is not kept.
    for (const [at, { shelf }] of own.entries()) if (!stretches[at]?.identity) this.#clear(shelf);
  }

  /** Call it once, after the last call. */
  finish(): { topics: (Topic & Charge)[]; results: CarriedResult[] } {
    for (const shelf of this.#shelves.values()) this.#clear(shelf);
    const topics = Array.from(this.#topics, ([key, topic]) => ({ ...topic, requests: this.#carriers.get(key) ?? 0 }));
    return { topics, results: [...this.#results.values()] };
  }

  #rangeOf(stretch: Stretch): Range {
    const { identity, length } = stretch;
    const shelf = (identity && this.#shelves.get(identity)) ?? new Shelf();
    if (identity) this.#shelves.set(identity, shelf);
    return { shelf, from: shelf.startOf(stretch, firstSureIn(stretch)), to: shelf.startOf(stretch, length) };
  }

  #clear(shelf: Shelf): void {
    const reaches = this.#reaches.get(shelf) ?? [];
    this.#reaches.delete(shelf);
    for (const [piece, charge, start] of shelf.charged()) {
      const { kind, name, part } = piece;
      const key = keyOfTopic(piece);
      const topic = this.#topics.get(key) ?? { kind, name, ...noCharge() };
      this.#topics.set(key, topic);
      addCharge(topic, charge);
      if (kind !== "tool-result" || !part) continue;
      const since = reaches[firstWhere(reaches.length, (at) => (reaches[at]?.to ?? 0) > start)]?.call;
      if (since) this.#noteResult(part, charge, since);
    }
  }

  #noteResult(part: Part, charge: Charge, since: Call): void {
    const id = part.callId ?? part.key;
    const known = this.#results.get(id);
    if (!known) return void this.#results.set(id, Object.assign(charge, { part, since }));
    addCharge(known, charge);
    if (since.at < known.since.at) Object.assign(known, { part, since });
  }
}
