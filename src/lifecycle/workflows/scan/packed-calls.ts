import { deflateRawSync, inflateRawSync } from "node:zlib";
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
  /** Compressed, and in base64. */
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
  return { models: models.map(mask), rows: deflateRawSync(rows, { level: 1 }).toString("base64") };
}

/** Gives a session's lines each time that it is called, and keeps only their numbers meanwhile. */
export function unpacked({ models, rows: text }: PackedCalls): () => Line[] {
  const rows = new Float64Array(new Uint8Array(inflateRawSync(Buffer.from(text, "base64"))).buffer);
  const at = (place: number): number => rows[place] as number;
  return () => {
    const lines: Line[] = [];
    for (let row = 0; row < rows.length; row += WIDTH) {
      const [from, flags] = [SOURCES[at(row + 6)], at(row + 12)];
      const tokens = { input: at(row + 7), output: at(row + 8), cacheRead: at(row + 9), cacheWrite: at(row + 10) };
      lines.push({
        id: at(row),
        at: at(row + 1),
        rootId: at(row + 2),
        turn: at(row + 3) || undefined,
        kind: KINDS[at(row + 4)] ?? "chat",
        model: models[at(row + 5)] ?? "",
        usage: flags & BITS.isIncomplete ? "incomplete" : tokens,
        cost: from && { dollars: at(row + 11), from },
        mayBeCopy: Boolean(flags & BITS.mayBeCopy),
        isCovered: Boolean(flags & BITS.isCovered),
        isWatched: Boolean(flags & BITS.isWatched),
        isSum: Boolean(flags & BITS.isSum),
      });
    }
    return lines;
  };
}
