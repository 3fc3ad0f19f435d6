import type { Call } from "../../domain/calls.ts";
import { NO_TOKENS } from "../../domain/pricing.ts";
import { keyOfTopic, type Topic } from "../../domain/topics.ts";
import { firstWhere, sum } from "../../support/basics.ts";
import { lacksInstructions, type Context, type Part, type Stretch } from "../held/context.ts";
import type { Piece } from "../held/pieces.ts";
import { addCharge, Shelf, type Charge } from "./shelf.ts";

/** One tool's result, over all the calls that carried it. */
export interface CarriedResult {
  charge: Charge;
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

/** What a call is charged for each token, at so many dollars for each of the provider's. */
function rateOf({ isCovered }: Call, dollars: number, scale: number, isCached: boolean): Charge {
  const each = Number.isFinite(dollars) ? scale * dollars : 0;
  const cachedTokens = isCached ? scale : 0;
  return { requests: 1, inputTokens: scale, cachedTokens, cost: isCovered ? 0 : each, listCost: isCovered ? each : 0 };
}

/** Shares each call's input among the parts of its context, the cached prefix first. What no part explains is left over. */
export class Attribution {
  readonly #topics = new Map<string, { topic: Topic; charge: Charge }>();
  /** By topic, how many calls carried it, and the last of them. */
  readonly #carriers = new Map<string, { count: number; last: Call }>();
  readonly #results = new Map<string | number, CarriedResult>();
  readonly #shelves = new Map<object, Shelf>();
  readonly #reported: Range;
  /** By shelf, each call that first reached further, and how far it went. */
  readonly #reaches = new Map<Shelf, { calls: Call[]; ends: number[] }>();

  /** `reported` stands for the instructions where a context lacks them. */
  constructor(reported: Piece[] = []) {
    const shelf = Shelf.of(reported);
    this.#shelves.set(this, shelf);
    this.#reported = { shelf, from: 0, to: shelf.length };
  }

  add(call: Call, context: Context): void {
    const { usage, cost, tokens: input } = call;
    if (usage === "incomplete") return;
    const stretches = context.stretches.filter(({ length }) => length > 0);
    const own = stretches.map((stretch) => this.#rangeOf(stretch));
    const ranges = lacksInstructions(context) && this.#reported.to > 0 ? [this.#reported, ...own] : own;
    const known = sum(ranges, ({ from, to }) => to - from);
    // Our sizes can come to more than the provider's count, which is the one that was paid.
    const scale = Math.min(1, input / known);
    const shares = cost?.shares ?? NO_TOKENS;
    const cached = rateOf(call, shares.cacheRead / usage.cacheRead, scale, true);
    const fresh = rateOf(call, (shares.input + shares.cacheWrite) / (input - usage.cacheRead), scale, false);

    let cachedLeft = usage.cacheRead / scale;
    for (const range of ranges) {
      // What is unexplained is mostly instructions and tools, which come first.
      if (range === own[0]) cachedLeft -= Math.max(0, input - known);
      const { shelf, from, to } = range;
      const border = Math.min(to, from + Math.max(0, cachedLeft));
      shelf.charge(from, border, cached);
      shelf.charge(border, to, fresh);
      cachedLeft -= to - from;
      this.#noteCarrier(call, range);
    }
    // One that no later call can share is not kept.
    for (const [at, { shelf }] of own.entries()) if (!stretches[at]?.identity) this.#clear(shelf);
  }

  /** Call it once, after the last call. */
  finish(): { topics: (Topic & Charge)[]; results: CarriedResult[] } {
    for (const shelf of this.#shelves.values()) this.#clear(shelf);
    const topics = Array.from(this.#topics, ([key, { topic, charge }]) => ({
      ...topic,
      ...charge,
      requests: this.#carriers.get(key)?.count ?? 0,
    }));
    return { topics, results: [...this.#results.values()] };
  }

  #rangeOf(stretch: Stretch): Range {
    const { identity, length } = stretch;
    const shelf = (identity && this.#shelves.get(identity)) ?? new Shelf();
    if (identity) this.#shelves.set(identity, shelf);
    return { shelf, from: shelf.startOf(stretch, firstSureIn(stretch)), to: shelf.startOf(stretch, length) };
  }

  #noteCarrier(call: Call, { shelf, from, to }: Range): void {
    const reaches = this.#reaches.get(shelf);
    if (!reaches) this.#reaches.set(shelf, { calls: [call], ends: [to] });
    else if (to > (reaches.ends.at(-1) ?? 0)) {
      reaches.calls.push(call);
      reaches.ends.push(to);
    }
    shelf.eachTopicIn(from, to, (key) => {
      const carriers = this.#carriers.get(key);
      if (!carriers) this.#carriers.set(key, { count: 1, last: call });
      else if (carriers.last !== call) {
        carriers.count += 1;
        carriers.last = call;
      }
    });
  }

  #clear(shelf: Shelf): void {
    const { calls = [], ends = [] } = this.#reaches.get(shelf) ?? {};
    this.#reaches.delete(shelf);
    let reach = 0;
    shelf.eachCharged((piece, charge, start) => {
      const { kind, name, part } = piece;
      const key = keyOfTopic(piece);
      const total = this.#topics.get(key)?.charge;
      if (total) addCharge(total, charge);
      else this.#topics.set(key, { topic: { kind, name }, charge: { ...charge } });
      while ((ends[reach] ?? Infinity) <= start) reach += 1;
      const since = calls[reach];
      if (kind === "tool-result" && part && since) this.#noteResult({ part, since, charge });
    });
  }

  #noteResult(result: CarriedResult): void {
    const { part, since, charge } = result;
    const id = part.callId ?? part.key;
    const known = this.#results.get(id);
    if (!known) return void this.#results.set(id, result);
    addCharge(known.charge, charge);
    if (since.at < known.since.at) Object.assign(known, { part, since });
  }
}
