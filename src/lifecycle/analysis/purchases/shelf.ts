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

export function addCharge(to: Charge, charge: Charge): void {
  to.requests += charge.requests;
  to.inputTokens += charge.inputTokens;
  to.cachedTokens += charge.cachedTokens;
  to.cost += charge.cost;
  to.listCost += charge.listCost;
}

const countBelow = (rising: number[], limit: number): number =>
  firstWhere(rising.length, (at) => (rising[at] ?? 0) >= limit);

/** A rate for each piece, kept as how far it rises from the piece before. A run of pieces then costs two additions. */
class Rates {
  readonly #rises = [0, 0];

  addPiece(): void {
    this.#rises.push(0);
  }

  /** From a piece on, of which `share` comes after the point where it rises. */
  raise(piece: number, share: number, by: number): void {
    const rises = this.#rises;
    rises[piece] = (rises[piece] ?? 0) + by * share;
    rises[piece + 1] = (rises[piece + 1] ?? 0) + by * (1 - share);
  }

  get byPiece(): Float64Array {
    const rates = new Float64Array(this.#rises);
    for (let at = 1; at < rates.length; at += 1) rates[at] = (rates[at] ?? 0) + (rates[at - 1] ?? 0);
    return rates;
  }
}

/**
 * Pieces laid end to end by their tokens. Calls that share a history share a shelf, and each notes only where its rates
 * begin and end, so that a long session takes time by its length and not by the square of that.
 */
export class Shelf {
  readonly #pieces: Piece[] = [];
  /** Where each piece so far begins, and last the end of them all. */
  readonly #pieceStarts = [0];
  /** The same for the items that they are of. */
  readonly #itemStarts = [0];
  /** By topic, where each of its pieces begins. */
  readonly #topics = new Map<string, number[]>();
  readonly #requests = new Rates();
  readonly #inputTokens = new Rates();
  readonly #cachedTokens = new Rates();
  readonly #cost = new Rates();
  readonly #listCost = new Rates();
  readonly #rates = [this.#requests, this.#inputTokens, this.#cachedTokens, this.#cost, this.#listCost];

  static of(pieces: Piece[]): Shelf {
    const shelf = new Shelf();
    for (const piece of pieces) shelf.#append(piece);
    return shelf;
  }

  get length(): number {
    return this.#pieceStarts.at(-1) ?? 0;
  }

  /** Where an item of a stretch begins. */
  startOf(stretch: Stretch, index: number): number {
    for (let next = this.#itemStarts.length - 1; next < index; next += 1) {
      for (const part of stretch.partsAt(next)) for (const piece of piecesOf(part)) this.#append(piece);
      this.#itemStarts.push(this.length);
    }
    return this.#itemStarts[index] ?? 0;
  }

  charge(from: number, to: number, rate: Charge): void {
    if (to <= from) return;
    this.#raise(from, rate, 1);
    this.#raise(to, rate, -1);
  }

  /** Names the topics that have a piece there. */
  eachTopicIn(from: number, to: number, visit: (key: string) => void): void {
    this.#topics.forEach((starts, key) => {
      if ((starts[countBelow(starts, from)] ?? to) < to) visit(key);
    });
  }

  eachCharged(visit: (piece: Piece, charge: Charge, start: number) => void): void {
    const [requests, input, cached, cost, listCost] = this.#rates.map(({ byPiece }) => byPiece);
    this.#pieces.forEach((piece, at) => {
      const { tokens } = piece;
      const charge = {
        requests: Math.round(requests?.[at] ?? 0),
        inputTokens: tokens * (input?.[at] ?? 0),
        cachedTokens: tokens * (cached?.[at] ?? 0),
        cost: tokens * (cost?.[at] ?? 0),
        listCost: tokens * (listCost?.[at] ?? 0),
      };
      if (charge.requests > 0) visit(piece, charge, this.#pieceStarts[at] ?? 0);
    });
  }

  #raise(at: number, rate: Charge, sign: number): void {
    const piece = Math.max(0, countBelow(this.#pieceStarts, at) - 1);
    const share = ((this.#pieceStarts[piece + 1] ?? 0) - at) / (this.#pieces[piece]?.tokens ?? 1);
    this.#requests.raise(piece, share, sign * rate.requests);
    this.#inputTokens.raise(piece, share, sign * rate.inputTokens);
    this.#cachedTokens.raise(piece, share, sign * rate.cachedTokens);
    this.#cost.raise(piece, share, sign * rate.cost);
    this.#listCost.raise(piece, share, sign * rate.listCost);
  }

  #append(piece: Piece): void {
    if (piece.tokens <= 0) return;
    const key = keyOfTopic(piece);
    const starts = this.#topics.get(key);
    if (starts) starts.push(this.length);
    else this.#topics.set(key, [this.length]);
    this.#pieces.push(piece);
    this.#pieceStarts.push(this.length + piece.tokens);
    for (const rates of this.#rates) rates.addPiece();
  }
}
