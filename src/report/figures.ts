import { formatCost } from "../lifecycle/domain/pricing.ts";
import { TOKEN_GROUPS } from "../lifecycle/domain/views/token-groups.ts";
import { formatCount, formatDuration, plural } from "../lifecycle/support/basics.ts";
import type { ComparedRun, Comparison } from "../lifecycle/workflows/compare/compare.ts";

type Pin = Omit<ComparedRun["pins"][number], "text">;

const survives = ({ state }: Pin): boolean => state === "present" || state === "summary";
const countOrUnknown = (count?: number | null): string => (typeof count === "number" ? formatCount(count) : "unknown");
const percent = (part: number, whole: number): string => `${whole === 0 ? 0 : Math.round((part / whole) * 100)}%`;

function survivalOf(pins: Pin[]): string {
  if (pins.length === 0) return "none pinned";
  const unknown = pins.filter(({ state }) => state === "unknown").length;
  return `${pins.filter(survives).length} of ${pins.length}${unknown > 0 ? `, and ${unknown} unknown` : ""}`;
}

/** An engine that compacts by itself tells nobody, and its summaries may not have reached an assembly yet. */
function engineCompactionsOf({ totals: { engineCompactions, engineCalls } }: ComparedRun): string {
  if (engineCompactions > 0 || !engineCalls) return formatCount(engineCompactions);
  return `none seen, but it made ${plural(engineCalls, "model call")}`;
}

/** What failed, each with its set-up's name. */
export const failuresOf = ({ runs, unstarted }: Comparison): string[] => [
  ...unstarted.map(({ label, reason }) => `${label}: ${reason}`),
  ...runs.flatMap(({ label, failures }) => failures.map((failure) => `${label}: ${failure}`)),
];

/** The rows of a comparison, for the terminal, the window and the exported page alike. */
export const FIGURES: { label: string; of: (run: ComparedRun) => string }[] = [
  { label: "Model", of: ({ modelLabel }) => modelLabel },
  { label: "Host", of: ({ setup }) => setup.host },
  {
    label: "Pinned facts that survived",
    of: ({ pins }) => survivalOf(pins),
  },
  {
    label: "Cost of every call",
    of: ({ cost, pricing }) => formatCost(cost, pricing),
  },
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

export const describePin = (pin: Pin | undefined): string =>
  describeState(pin) + (pin?.inferredFrom ? ` (inferred from ${pin.inferredFrom}, not seen in a request)` : "");

function describeState(pin: Pin | undefined): string {
  const layers = pin?.keptBy.map((source) => (source === "runtime" && pin.file) || TOKEN_GROUPS[source]).join(", ");
  switch (pin?.state) {
    case "present":
      return layers ? `Present: ${layers}` : "Present in the context";
    case "summary":
      return `Only in a summary: ${layers}`;
    case "gone":
      return `Gone since ${pin.goneSince}`;
    case "not-yet-said":
      return "Not said yet";
    case "not-sent":
      return "No request of this turn is on record";
    default:
      return pin?.doubt ? `Unknown. ${pin.doubt}` : "Unknown";
  }
}
