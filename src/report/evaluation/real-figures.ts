import { formatCost, type Pricing } from "../../lifecycle/domain/pricing.ts";
import { formatCount, formatDuration, formatShare, plural } from "../../lifecycle/support/basics.ts";
import {
  isScored,
  type Evaluation,
  type RealFigures,
  type ScoredRun,
} from "../../lifecycle/workflows/evaluate/report.ts";

export type RealRun = ScoredRun & RealFigures;
type Pin = Omit<RealRun["pins"][number], "text">;

export const realRunsOf = ({ runs }: Evaluation): RealRun[] =>
  runs.filter(isScored).flatMap((run) => (run.real ? { ...run, ...run.real } : []));

const survives = ({ state }: Pin): boolean => state === "present" || state === "summary";
const countOrUnknown = (count?: number): string => (count ? formatCount(count) : "unknown");
const percent = (part: number, whole: number): string => formatShare(whole === 0 ? 0 : part / whole);

function survivalOf(pins: Pin[]): string {
  if (pins.length === 0) return "none pinned";
  const unknown = pins.filter(({ state }) => state === "unknown").length;
  return `${pins.filter(survives).length} of ${pins.length}${unknown > 0 ? `, and ${unknown} unknown` : ""}`;
}

/** An engine that compacts by itself tells nobody, and its summaries may not have reached an assembly yet. */
function engineCompactionsOf({ totals: { engineCompactions, engineCalls } }: RealRun): string {
  if (engineCompactions > 0 || !engineCalls) return formatCount(engineCompactions);
  return `none seen, but it made ${plural(engineCalls, "model call")}`;
}

/** The rows of a comparison, for the terminal, the window and the exported page alike. */
export const REAL_FIGURES: { label: string; of: (run: RealRun, pricing: Pricing) => string }[] = [
  { label: "Model", of: ({ modelLabel }) => modelLabel },
  { label: "Host", of: ({ host }) => host },
  { label: "Projection", of: ({ projection }) => (projection === "auto" ? "as in OpenClaw" : projection) },
  { label: "Pinned facts that survived", of: ({ pins }) => survivalOf(pins) },
  { label: "Cost of every call", of: ({ cost }, pricing) => formatCost(cost, pricing) },
  { label: "Last request, tokens", of: ({ turns }) => countOrUnknown(turns.at(-1)?.requestTokens) },
  { label: "Cumulative input, tokens", of: ({ totals }) => formatCount(totals.inputTokens) },
  {
    label: "Cacheable prefix, tokens",
    of: ({ totals }) => `${formatCount(totals.cachedTokens)} (${percent(totals.cachedTokens, totals.inputTokens)})`,
  },
  { label: "Input not cached, tokens", of: ({ totals }) => formatCount(totals.inputTokens - totals.cachedTokens) },
  { label: "Prompt-cache keys", of: ({ totals }) => formatCount(totals.promptCacheKeys) },
  { label: "Compactions by Codex", of: ({ totals }) => formatCount(totals.nativeCompactions) },
  { label: "Compactions by the engine", of: engineCompactionsOf },
  {
    label: "Summarizing calls",
    of: ({ totals }) => `${totals.compactionCalls} (${formatCount(totals.compactionInputTokens)} tokens in)`,
  },
  { label: "Time in the engine", of: ({ totals }) => formatDuration(totals.engineMs) },
];
