import { CALL_KINDS, COST_SOURCES, type Call, type CallKind, type CostSource } from "../../domain/calls.ts";
import { NO_TOKENS } from "../../domain/pricing.ts";
import { mask } from "../../support/secrets.ts";

// A folder can hold a million calls. As rows of numbers they cross threads and go into the cache at no cost.

/** As much of a call as adding it up takes. */
export interface Line extends Pick<Call, "id" | "at" | "rootId" | "turn" | "kind" | "model" | "usage" | Flag> {
  isSum: boolean;
  cost?: { dollars: number; from: CostSource };
}

export interface PackedCalls {
  models: string[];
  /** In base64. */
  rows: string;
}

type Flag = "mayBeCopy" | "isCovered" | "isWatched";
const BITS = { mayBeCopy: 1, isCovered: 2, isWatched: 4, isSum: 8, isIncomplete: 16 };
const [KINDS, SOURCES] = [Object.keys(CALL_KINDS) as CallKind[], Object.keys(COST_SOURCES) as CostSource[]];
const WIDTH = 13;

export function packed(calls: Call[], isFork = false): PackedCalls {
  const models = [...new Set(calls.map(({ model }) => model))];
  const rows = new Float64Array(calls.length * WIDTH);
  for (const [index, call] of calls.entries()) {
    const { id, at, rootId, turn = 0, kind, model, usage, cost } = call;
    const { input, output, cacheRead, cacheWrite } = usage === "incomplete" ? NO_TOKENS : usage;
    const flags =
      (call.mayBeCopy || isFork ? BITS.mayBeCopy : 0) |
      (call.isCovered ? BITS.isCovered : 0) |
      (call.isWatched ? BITS.isWatched : 0) |
      (call.sumOf === undefined ? 0 : BITS.isSum) |
      (usage === "incomplete" ? BITS.isIncomplete : 0);
    const names = [KINDS.indexOf(kind), models.indexOf(model), cost ? SOURCES.indexOf(cost.from) : -1];
    rows.set(
      [id, at, rootId, turn, ...names, input, output, cacheRead, cacheWrite, cost?.dollars ?? 0, flags],
      index * WIDTH,
    );
  }
  return { models: models.map(mask), rows: Buffer.from(rows.buffer).toString("base64") };
}

export function unpacked({ models, rows: text }: PackedCalls): Line[] {
  const rows = new Float64Array(new Uint8Array(Buffer.from(text, "base64")).buffer);
  return Array.from({ length: rows.length / WIDTH }, (_unused, index): Line => {
    let place = index * WIDTH;
    const next = (): number => rows[place++] ?? 0;
    const [id, at, rootId, turn] = [next(), next(), next(), next() || undefined];
    const [kind = "chat", model = "", from] = [KINDS[next()], models[next()], SOURCES[next()]] as const;
    const tokens = { input: next(), output: next(), cacheRead: next(), cacheWrite: next() };
    const [dollars, flags] = [next(), next()];
    const has = (bit: number): boolean => (flags & bit) !== 0;
    return {
      id,
      at,
      rootId,
      turn,
      kind,
      model,
      usage: has(BITS.isIncomplete) ? "incomplete" : tokens,
      cost: from && { dollars, from },
      mayBeCopy: has(BITS.mayBeCopy),
      isCovered: has(BITS.isCovered),
      isWatched: has(BITS.isWatched),
      isSum: has(BITS.isSum),
    };
  });
}
