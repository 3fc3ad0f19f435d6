import { keyOfTopic } from "../../domain/topics.ts";
import { firstWhere } from "../../support/basics.ts";
import type { Stretch } from "../held/context.ts";
import { piecesOf, type Piece } from "../held/pieces.ts";

/** What each token of some pieces is charged by one call, or what a piece has been charged by all. */
export interface Charge {
  requests: number;
  inputTokens: number;
  cachedTokens: number;
  cost: number;
  listCost: number;
}

export const noCharge = (): Charge => ({ requests: 0, inputTokens: 0, cachedTokens: 0, cost: 0, listCost: 0 });

export function addCharge(to: Charge, charge: Charge, times = 1): void {
  to.requests += charge.requests * times;
  to.inputTokens += charge.inputTokens * times;
  to.cachedTokens += charge.cachedTokens * times;
  to.cost += charge.cost * times;
  to.listCost += charge.listCost * times;
}

/**
 * Pieces laid end to end by their tokens. Calls that share a history share a shelf, and each notes only where its rates
 * begin and end, so that a long session takes time by its length and not by the square of that.
 */
export class Shelf {
  readonly #pieces: Piece[] = [];
  /** Of each item so far, and last the end of them all. */
  readonly #starts = [0];
  /** By topic, where each of its pieces begins. */
  readonly #topics = new Map<string, number[]>();
  readonly #changes: { at: number; sign: number; rate: Charge }[] = [];

  static of(pieces: Piece[]): Shelf {
    const shelf = new Shelf();
    shelf.#append(pieces);
    return shelf;
  }

  get length(): number {
    return this.#starts.at(-1) ?? 0;
  }

  /** Where an item of a stretch begins. */
  startOf(stretch: Stretch, index: number): number {
    for (let next = this.#starts.length - 1; next < index; next += 1)
      this.#append(stretch.partsAt(next).flatMap(piecesOf));
    return this.#starts[index] ?? 0;
  }

  charge(from: number, to: number, rate: Charge): void {
    if (to > from) this.#changes.push({ at: from, sign: 1, rate }, { at: to, sign: -1, rate });
  }

  /** Adds the keys of the topics that have a piece there. */
  addTopicsIn(from: number, to: number, keys: Set<string>): void {
    for (const [key, starts] of this.#topics)
      if ((starts[firstWhere(starts.length, (index) => (starts[index] ?? 0) >= from)] ?? to) < to) keys.add(key);
  }

  *charged(): Generator<[piece: Piece, charge: Charge, start: number]> {
    const changes = this.#changes.toSorted((a, b) => b.at - a.at);
    const rate = noCharge();
    let at = 0;
    for (const piece of this.#pieces) {
      const [charge, end] = [noCharge(), at + piece.tokens];
      let requests = 0;
      while (at < end) {
        for (let next = changes.at(-1); next && next.at <= at; changes.pop(), next = changes.at(-1))
          addCharge(rate, next.rate, next.sign);
        const until = Math.min(end, changes.at(-1)?.at ?? end);
        addCharge(charge, rate, until - at);
        [at, requests] = [until, Math.max(requests, rate.requests)];
      }
      charge.requests = requests;
      if (requests > 0) yield [piece, charge, end - piece.tokens];
    }
  }

  #append(pieces: Piece[]): void {
    let at = this.length;
    for (const piece of pieces) {
      if (piece.tokens <= 0) continue;
      const key = keyOfTopic(piece);
      const starts = this.#topics.get(key) ?? [];
      this.#topics.set(key, starts);
      this.#pieces.push(piece);
      starts.push(at);
      at += piece.tokens;
    }
    this.#starts.push(at);
  }
}
