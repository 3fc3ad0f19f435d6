import { expect } from "vitest";
import type { Finding } from "../../src/lifecycle/analysis/findings/finding.ts";
import type { Blame, Severity } from "../../src/lifecycle/domain/views/blame.ts";
import type { Sketch } from "./sketch.ts";

/** A rule's only finding. */
export interface Expected {
  is: `${Severity} ${Blame}`;
  says: RegExp;
  /** The view that its link opens, then the text of the row that it selects or, without one, the kind of the step. */
  at: `${string}: ${string}` | RegExp;
}

interface Case {
  given(): Pick<Sketch, "conversation" | "query">;
  pins?: string[];
}

/** The default export of test/analysis/rules/ID.ts. The keys name the tests. */
export interface RuleCases {
  triggers: Record<string, Case & Expected>;
  nearMisses: Record<
    string,
    Case & {
      /** The status of each turn, where not all are meant to complete. */
      turns?: string[];
    }
  >;
}

/** A finding in the terms of `Expected`, with its link followed as the window would. */
export async function seen({ severity, blame, message, place }: Finding, session: { query(name, args): any }) {
  const { view, row, rootId, spanId = rootId } = place;
  const length = row && (await session.query("rows", { ...row, limit: 1 })).unfiltered;
  const target = row
    ? (await session.query("row", { ...row, index: row.index < 0 ? length + row.index : row.index })).text
    : (await session.query("span", { spanId })).kind;
  return { is: `${severity} ${blame}`, says: message, at: `${view}: ${target}` };
}

export const matching = ({ is, says, at }: Expected) => ({
  is,
  says: expect.stringMatching(says),
  at: typeof at === "string" ? at : expect.stringMatching(at),
});
