import type { PartRow } from "../lifecycle/analysis/purchases/purchases.ts";
import { usage, type UsageOptions, type UsageReport } from "../lifecycle/app/commands/usage.ts";
import { describeCost, describeTokens, groundsOf } from "../lifecycle/domain/totals.ts";
import { formatCount, formatTime } from "../lifecycle/support/basics.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { keepMainHeapSmall } from "../lifecycle/support/spawn.ts";
import {
  cellsOf,
  describeEffect,
  describeResult,
  describeUnusedTools,
  labelOfPart,
  USAGE_HEADINGS,
} from "../report/usage.ts";
import { indented, reportOf, tableOf } from "./layout.ts";
import { withProgress } from "./progress.ts";
import { catchInterruption, EXIT, oneLine, print, printJson, type OutputFlags } from "./terminal.ts";

export interface UsageFlags extends UsageOptions, OutputFlags {
  all?: boolean;
}

const LISTED = { rows: 20, results: 5, changes: 5 };

export async function usageCommand(folders: string[], flags: UsageFlags): Promise<number> {
  keepMainHeapSmall();
  const around = { home: defaultHome(), signal: catchInterruption() };
  const report = await withProgress((onProgress) => usage(folders, flags, { ...around, onProgress }));
  if (flags.json) printJson(report);
  else print(describe(report, flags));
  return report.interrupted ? EXIT.failed : EXIT.ok;
}

function tableIn({ by, rows, totals }: UsageReport, all = false): string[] {
  const shown = all || by === "day" ? rows : rows.slice(0, LISTED.rows);
  const cells = shown.map((row) => [oneLine("kind" in row ? labelOfPart(row) : row.key), ...cellsOf(row, totals)]);
  const left = rows.length - shown.length;
  return [
    ...tableOf([[by.charAt(0).toUpperCase() + by.slice(1), ...USAGE_HEADINGS], ...cells], { figuresFrom: 1 }),
    ...(left > 0 ? [`${formatCount(left)} smaller rows are left out; --all lists them.`] : []),
  ];
}

function describe(report: UsageReport, { all }: UsageFlags): string {
  const { totals, rows, results = [], changes, unseen, folders, by } = report;
  if (totals.requests === 0) return [`No model call was found in ${folders.join(", ")}.`, ...unseen].join("\n");
  const dearest = results
    .slice(0, LISTED.results)
    .flatMap((result) => [
      `  ${result.tool ?? "A tool"} ${result.text}`,
      `    ${formatTime(Date.parse(result.at))}, in ${result.session}: ${describeResult(result)}`,
    ]);
  const changed = (all ? changes : changes.slice(-LISTED.changes)).flatMap((change) => [
    `${formatTime(Date.parse(change.at))}: ${change.description}.`,
    indented(describeEffect(change)),
  ]);
  return reportOf([
    [
      `${describeCost(totals)} for ${describeTokens(totals)}.`.replace(/^./, (first) => first.toUpperCase()),
      groundsOf(totals),
    ],
    tableIn(report, all),
    by === "part" ? [describeUnusedTools(rows as PartRow[])] : [],
    dearest.length > 0 ? ["The dearest single results:", ...dearest] : [],
    changed,
    unseen.length > 0 ? ["Not in these figures:", ...unseen.map(indented)] : [],
  ]);
}
