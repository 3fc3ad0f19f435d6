import { resolve } from "node:path";
import type { Compaction } from "../lifecycle/analysis/compactions.ts";
import { reported } from "../lifecycle/analysis/findings/finding.ts";
import type { Host } from "../lifecycle/host.ts";
import { FORMATS, type FileStatus } from "../lifecycle/importers/formats.ts";
import type { ShownFile } from "../lifecycle/importers/open-files.ts";
import { formatCount, plural } from "../lifecycle/support/basics.ts";
import type { RunReport } from "./run-report.ts";
import { EXIT, oneLine, print, printJson, withHost } from "./terminal.ts";

export interface InspectFlags {
  session?: string;
  pair?: string;
  pin?: string[];
  json?: boolean;
}

type Reported = RunReport["compactions"][number];

/** What `inspect --json` prints. Programs depend on it: add fields, never change or remove them. */
interface InspectReport extends Pick<
  FileStatus,
  "format" | "messageCount" | "contextMessageCount" | "warnings" | "session" | "sessions"
> {
  /** In a large file, tokens are estimated from sizes, and the audits have no `entries`. */
  tokens: "counted" | "estimated";
  compactions: (Omit<Reported, "trigger" | "policy" | "audits"> & {
    trigger: Reported["trigger"] | "unknown";
    turn: number;
    audits: (Reported["audits"][number] & Pick<Compaction["audits"][number], "counts">)[];
  })[];
  findings: RunReport["findings"];
}

export function inspect(path: string, { session, pair, pin = [], json }: InspectFlags): Promise<number> {
  return withHost(async (host, signal) => {
    const file = await host.files.read({ path: resolve(path), session, pairedWith: pair && resolve(pair) }, signal);
    const report = await reportOn(host, file, [...file.pins, ...pin]);
    if (json) printJson(report);
    else print(describe(file, report));
    return EXIT.ok;
  });
}

async function reportOn(host: Host, file: ShownFile, pins: string[]): Promise<InspectReport> {
  const { id, format, messageCount, contextMessageCount, warnings, session, sessions, estimated } = file;
  const compactions: InspectReport["compactions"] = [];
  for (const { trigger, turn, ok, compacted, reason, details, audits } of await host.query(
    id,
    "compactions",
    undefined,
  )) {
    const withEntries = audits.map(async ({ spanId, ...audit }) => ({
      ...audit,
      entries: estimated ? [] : await host.query(id, "auditEntries", { spanId }),
    }));
    compactions.push({ trigger, turn, ok, compacted, reason, details, audits: await Promise.all(withEntries) });
  }
  const findings = (await host.query(id, "findings", { pins })).map(reported);
  const tokens = estimated ? "estimated" : "counted";
  return { format, messageCount, contextMessageCount, tokens, compactions, findings, warnings, session, sessions };
}

function describe({ title, cannotShow }: ShownFile, report: InspectReport): string {
  const { format, messageCount, contextMessageCount, compactions, findings, warnings, session, sessions = [] } = report;
  const about = report.tokens === "estimated" ? "about " : "";
  const audits = compactions.flatMap(({ turn, audits: layers }) =>
    layers.map(({ backend, tokensBefore, tokensAfter, counts, summary, encrypted }) => {
      const fates = Object.entries(counts).flatMap(([fate, count]) =>
        count > 0 ? [`${formatCount(count)} ${fate}`] : [],
      );
      const layer = backend === "engine" ? "Compaction" : "Codex compaction";
      const change = `${about}${formatCount(tokensBefore)} → ${formatCount(tokensAfter)} tokens`;
      return `${layer} at turn ${turn}: ${change}; ${fates.join(", ")}\n  ${encrypted ? "The summary is encrypted." : oneLine(summary ?? "No summary.")}`;
    }),
  );
  const others = sessions.filter(({ id }) => id !== session).map(({ id, key }) => `  ${id}  ${key}`);
  const sections = [
    [
      `${FORMATS[format]}: ${title}`,
      `${plural(messageCount, "message")}; the model would get ${formatCount(contextMessageCount)} next.`,
    ],
    audits,
    findings.map(
      ({ severity, rule, turn, message }) => `${severity} ${rule}${turn ? ` (turn ${turn})` : ""}: ${message}`,
    ),
    warnings,
    others.length > 0 ? ["Other sessions, for --session:", ...others] : [],
    cannotShow ? [cannotShow] : [],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
