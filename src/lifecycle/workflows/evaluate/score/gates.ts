import { readFile } from "node:fs/promises";
import { z } from "zod";
import { formatCount, formatShare } from "../../../support/basics.ts";
import { MEGABYTE } from "../../../support/bytes.ts";
import { InputError } from "../../../support/errors.ts";
import { requireFile } from "../../../support/files.ts";
import { parseVersioned } from "../../../support/json-files.ts";
import { parseRecord } from "../../../support/values.ts";
import { isScored, REPORT_VERSION, type Evaluation } from "../report.ts";
import { COST_TOLERANCE } from "./verdict.ts";

const MAX_REPORT_BYTES = 256 * MEGABYTE;
/** The same turns give the same figures, so there is no noise to allow for, as there is between set-ups. */
const RECALL_TOLERANCE = 0.01;

const baselineShape = z.object({
  sessions: z.array(z.object({ digest: z.string() })),
  runs: z.array(z.object({ label: z.string(), recall: z.number().nullable(), weightedTokens: z.number().optional() })),
});
export type Baseline = z.infer<typeof baselineShape>;

export async function readBaseline(file: string): Promise<Baseline> {
  requireFile(file, MAX_REPORT_BYTES);
  const report = parseRecord(new TextDecoder().decode(await readFile(file)));
  if (!report) throw new InputError(`${file} is not JSON in UTF-8, as \`evaluate --json\` prints it`);
  return parseVersioned(report, file, REPORT_VERSION, baselineShape);
}

/** A baseline that compares with nothing must not pass. */
function regressionsFrom(baseline: Baseline, { sessions, runs }: Evaluation): string[] {
  const digestsOf = (some: { digest: string }[]): string => String(some.map(({ digest }) => digest).toSorted());
  if (digestsOf(baseline.sessions) !== digestsOf(sessions)) return ["The baseline is of other sessions."];
  const earlier = new Map(baseline.runs.filter((run) => run.weightedTokens).map((run) => [run.label, run]));
  if (!runs.some(({ label }) => earlier.has(label)))
    return [`The baseline has none of these set-ups, but ${[...earlier.keys()].join("; ") || "no result at all"}.`];

  return runs.filter(isScored).flatMap(({ label, recall, weightedTokens }) => {
    const { recall: had = null, weightedTokens: took = Infinity } = earlier.get(label) ?? {};
    return [
      had !== null &&
        (recall ?? 0) < had - RECALL_TOLERANCE &&
        `${label}: recall fell from ${formatShare(had)} to ${formatShare(recall ?? 0)}.`,
      weightedTokens > took * (1 + COST_TOLERANCE) &&
        `${label}: cost rose from ${formatCount(took)} to ${formatCount(weightedTokens)} weighted tokens.`,
    ].filter((fault) => fault !== false);
  });
}

/** Why an evaluation fails as a regression test. */
export function regressionsIn(evaluation: Evaluation, gates: { minRecall?: number; baseline?: Baseline }): string[] {
  const { minRecall, baseline } = gates;
  const low = evaluation.runs.filter(isScored).flatMap(({ label, recall }) => {
    if (minRecall === undefined || (recall !== null && recall >= minRecall)) return [];
    if (recall === null) return `${label}: there is no recall to hold to the minimum.`;
    return `${label}: recall is ${(recall * 100).toFixed(1)}%, under the minimum of ${Number((minRecall * 100).toFixed(1))}%.`;
  });
  return [...low, ...(baseline ? regressionsFrom(baseline, evaluation) : [])];
}
