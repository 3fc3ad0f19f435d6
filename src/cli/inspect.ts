import { coverageOf } from "../lifecycle/analysis/findings/coverage.ts";
import { inspect, type InspectOptions, type InspectReport } from "../lifecycle/app/commands/inspect.ts";
import { describeCost, describeTokens, groundsOf } from "../lifecycle/domain/totals.ts";
import { EVIDENCE } from "../lifecycle/domain/views/pin.ts";
import type { FileStatus } from "../lifecycle/formats/index/status.ts";
import { describeSize, NOTABLE_BYTES } from "../lifecycle/formats/index/weight.ts";
import { formatCount, formatShare, plural } from "../lifecycle/support/basics.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { labelOfPart, shareOf } from "../report/usage.ts";
import { describeFindings } from "./findings.ts";
import { tableOf, wrapped } from "./table.ts";
import { catchInterruption, EXIT, oneLine, print, printJson, type OutputFlags } from "./terminal.ts";

export type InspectFlags = InspectOptions & OutputFlags;

const LISTED_PARTS = 5;

export async function inspectCommand(path: string, flags: InspectFlags): Promise<number> {
  const { status, report } = await inspect(path, flags, { home: defaultHome(), signal: catchInterruption() });
  if (flags.json) printJson(report);
  else print(describe(status, report));
  return EXIT.ok;
}

function describeWeight({ size }: InspectReport): string[] {
  if (!size || size.bytes < NOTABLE_BYTES) return [];
  return [
    `Where the bytes are: ${describeSize(size)}.`,
    ...size.kinds.map((each) => `  In ${each.kind}s: ${describeSize(each)}`),
    "The largest items:",
    ...size.largest.map((item) => `  Turn ${item.turn}, ${item.kind}: ${describeSize(item)}`),
  ];
}

function describeHeld({ held }: InspectReport): string[] {
  if (!held) return [];
  const { turn, evidence, items, itemsInDoubt, doubt } = held;
  const perhaps = itemsInDoubt > 0 ? `, and perhaps ${formatCount(itemsInDoubt)} more` : "";
  const said = `By ${EVIDENCE[evidence]}, the model held ${plural(items, "item")} in turn ${turn}${perhaps}.`;
  return doubt ? [said, `${doubt}.`] : [said];
}

function describeUsage({ usage: { totals, parts, unseen } }: InspectReport): string[] {
  if (totals.requests === 0) return [];
  const dearest = parts
    .slice(0, LISTED_PARTS)
    .map((row) => [labelOfPart(row), describeCost(row), formatShare(shareOf(row, totals))]);
  return [
    ...wrapped(`Cost: ${describeCost(totals)}, for ${describeTokens(totals)}. ${groundsOf(totals) ?? ""}`),
    ...tableOf(dearest, { figuresFrom: 1 }).map((line) => `  ${line}`),
    ...unseen.flatMap((sentence) => wrapped(sentence)),
  ];
}

function describe({ formatName, title, cannotShow }: FileStatus, report: InspectReport): string {
  const { messageCount, contextMessageCount, compactions, findings, warnings, session, sessions = [] } = report;
  const audits = compactions.flatMap(({ turn, audits: layers }) =>
    layers.map(({ backend, tokensBefore, tokensAfter, counts, summary, encrypted, estimated }) => {
      const fates = Object.entries(counts).flatMap(([fate, count]) =>
        count > 0 ? [`${formatCount(count)} ${fate}`] : [],
      );
      const layer = backend === "engine" ? "Compaction" : "Codex compaction";
      const change = `${estimated ? "about " : ""}${formatCount(tokensBefore)} → ${formatCount(tokensAfter)} tokens`;
      return `${layer} at turn ${turn}: ${change}; ${fates.join(", ")}\n  ${encrypted ? "The summary is encrypted." : oneLine(summary ?? "No summary.")}`;
    }),
  );
  const others = sessions.filter(({ id }) => id !== session).map(({ id, key }) => `  ${id}  ${key}`);
  const { summary: ran, failures, gaps } = coverageOf(report.rules);
  const sections = [
    [
      `${formatName}: ${title}`,
      ...(report.host ? [`Host: ${report.host}.`] : []),
      `${plural(messageCount, "message")}; the history now has ${formatCount(contextMessageCount)}.`,
      ...describeHeld(report),
    ],
    describeUsage(report),
    describeWeight(report),
    audits,
    describeFindings(findings),
    [`${ran}.`, ...failures, ...gaps],
    warnings,
    others.length > 0 ? ["Other sessions, for --session:", ...others] : [],
    cannotShow ? [cannotShow] : [],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
