import { SOURCES } from "../lifecycle/analysis/sources.ts";
import type { ComparedRun } from "../lifecycle/compare/compare.ts";
import { formatCount, formatDuration } from "../lifecycle/support/basics.ts";

type Pin = Omit<ComparedRun["pins"][number], "text">;

const survives = ({ state }: Pin): boolean => state === "present" || state === "summary";
const percent = (part: number, whole: number): string => `${whole === 0 ? 0 : Math.round((part / whole) * 100)}%`;

/** The rows of a comparison, for the terminal, the window and the exported page alike. */
export const FIGURES: { label: string; of: (run: ComparedRun) => string }[] = [
  {
    label: "Pinned facts that survived",
    of: ({ pins }) => (pins.length > 0 ? `${pins.filter(survives).length} of ${pins.length}` : "none pinned"),
  },
  { label: "Last request, tokens", of: ({ turns }) => formatCount(turns.at(-1)?.requestTokens ?? 0) },
  { label: "Cumulative input, tokens", of: ({ totals }) => formatCount(totals.inputTokens) },
  {
    label: "Cacheable prefix, tokens",
    of: ({ totals }) => `${formatCount(totals.cachedTokens)} (${percent(totals.cachedTokens, totals.inputTokens)})`,
  },
  { label: "Input not cached, tokens", of: ({ totals }) => formatCount(totals.inputTokens - totals.cachedTokens) },
  { label: "Prompt-cache keys (threads)", of: ({ totals }) => formatCount(totals.promptCacheKeys) },
  {
    label: "Compactions",
    of: ({ totals }) => `${totals.nativeCompactions} by Codex, ${totals.engineCompactions} by the engine`,
  },
  {
    label: "Their own model calls",
    of: ({ totals }) => `${totals.compactionCalls} (${formatCount(totals.compactionInputTokens)} input tokens)`,
  },
  { label: "Time in the engine", of: ({ totals }) => formatDuration(totals.engineMs) },
];

export function describePin(pin: Pin | undefined): string {
  const layers = pin?.keptBy.map((source) => SOURCES[source]).join(", ");
  switch (pin?.state) {
    case "present":
      return `Present: ${layers}`;
    case "summary":
      return `Only in a summary: ${layers}`;
    case "gone":
      return `Gone since ${pin.goneSince}`;
    case "not-yet-said":
      return "Not said yet";
    default:
      return "Unknown: the request is encrypted or was not captured";
  }
}
