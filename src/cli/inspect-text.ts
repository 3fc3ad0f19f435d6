import { coverageOf } from "../lifecycle/analysis/findings/coverage.ts";
import type { InspectReport } from "../lifecycle/app/commands/inspect.ts";
import { describeCost, describeTokens, groundsOf } from "../lifecycle/domain/totals.ts";
import { EVIDENCE } from "../lifecycle/domain/views/pin.ts";
import type { FileStatus } from "../lifecycle/formats/index/status.ts";
import { describeSize, NOTABLE_BYTES } from "../lifecycle/formats/index/weight.ts";
import { formatCount, formatShare, plural } from "../lifecycle/support/basics.ts";
import { labelOfPart, shareOf } from "../report/usage.ts";
import { describeWithFixes } from "./findings.ts";
import { indented, reportOf, tableOf } from "./layout.ts";
import { oneLine } from "./terminal.ts";

const LISTED = { parts: 5, compactions: 10 };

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
    .slice(0, LISTED.parts)
    .map((row) => [labelOfPart(row), describeCost(row), formatShare(shareOf(row, totals))]);
  return [
    `Cost: ${describeCost(totals)}, for ${describeTokens(totals)}. ${groundsOf(totals) ?? ""}`.trim(),
    ...tableOf(
      dearest.map((row) => ["", ...row]),
      { figuresFrom: 2 },
    ),
    ...unseen,
  ];
}

function describeCompactions({ compactions }: InspectReport, verbose = false): string[] {
  const shown = verbose ? compactions : compactions.slice(-LISTED.compactions);
  const left = compactions.length - shown.length;
  const lines = shown.flatMap(({ turn, audits }) =>
    audits.flatMap(({ backend, tokensBefore, tokensAfter, counts, summary, encrypted, estimated }) => {
      const fates = Object.entries(counts).flatMap(([fate, count]) =>
        count > 0 ? `${formatCount(count)} ${fate}` : [],
      );
      const layer = backend === "engine" ? "Compaction" : "Codex compaction";
      const change = `${estimated ? "about " : ""}${formatCount(tokensBefore)} → ${formatCount(tokensAfter)} tokens`;
      const says = encrypted ? "The summary is encrypted." : oneLine(summary ?? "No summary.");
      return [`${layer} at turn ${turn}: ${change}; ${fates.join(", ")}`, indented(says)];
    }),
  );
  return left > 0 ? [`Left out: ${plural(left, "earlier compaction")}, which --verbose lists.`, ...lines] : lines;
}

export function describeInspection(
  { formatName, title, cannotShow }: FileStatus,
  report: InspectReport,
  verbose = false,
): string {
  const { messageCount, contextMessageCount, findings, warnings, session, sessions = [] } = report;
  const others = sessions.filter(({ id }) => id !== session).map(({ id, key }) => `  ${id}  ${key}`);
  const { summary: ran, failures, gaps } = coverageOf(report.rules);
  const calm = failures.length > 0 ? [] : ["No rule found anything to act on."];
  return reportOf([
    [`${formatName}: ${title}`, report.host && `Host: ${report.host}.`],
    [...(findings.length > 0 ? describeWithFixes(findings) : calm), ...failures],
    describeUsage(report),
    [
      `${plural(messageCount, "message")}; the history now has ${formatCount(contextMessageCount)}.`,
      ...describeHeld(report),
    ],
    describeCompactions(report, verbose),
    describeWeight(report),
    warnings,
    others.length > 0 ? ["Other sessions, for --session:", ...others] : [],
    [
      `${ran}${gaps.length > 0 && !verbose ? "; --verbose says which" : ""}. ${cannotShow ?? ""}`.trim(),
      ...(verbose ? gaps : []),
    ],
  ]);
}
