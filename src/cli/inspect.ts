import { resolve } from "node:path";
import type { Compaction } from "../lifecycle/analysis/compactions/compactions.ts";
import { conversationOf } from "../lifecycle/analysis/conversation/conversation.ts";
import { reported } from "../lifecycle/analysis/findings/reported.ts";
import { queries } from "../lifecycle/analysis/queries.ts";
import { FollowedFile } from "../lifecycle/formats/followed-file.ts";
import { FORMATS, type FileStatus } from "../lifecycle/formats/index/status.ts";
import type { OpenFile } from "../lifecycle/formats/opened.ts";
import { formatCount, plural } from "../lifecycle/support/basics.ts";
import { defaultHome, snapshotsDirIn } from "../lifecycle/support/installation.ts";
import type { RunReport } from "./run-report.ts";
import { catchInterruption, EXIT, oneLine, print, printJson } from "./terminal.ts";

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

/** Nothing else needs this thread, so the file is read here, with no host and no worker. */
export async function inspect(path: string, { session, pair, pin = [], json }: InspectFlags): Promise<number> {
  const request = { path: resolve(path), session, pairedWith: pair && resolve(pair) };
  await using followed = new FollowedFile(request, snapshotsDirIn(defaultHome()), catchInterruption());
  const file = await followed.readAll();
  const report = reportOn(file, pin);
  if (json) printJson(report);
  else print(describe(file.status, report));
  return EXIT.ok;
}

function reportOn({ status, source }: OpenFile, askedPins: string[]): InspectReport {
  const recording = conversationOf(source);
  const { format, messageCount, contextMessageCount, warnings, session, sessions, estimated, pins = [] } = status;
  const compactions = queries
    .compactions(recording)
    .map(({ trigger, turn, ok, compacted, reason, details, audits }) => {
      const withEntries = audits.map(({ spanId, ...audit }) => ({
        ...audit,
        entries: estimated ? [] : queries.auditEntries(recording, { spanId }),
      }));
      return { trigger, turn, ok, compacted, reason, details, audits: withEntries };
    });
  const findings = queries.findings(recording, { pins: [...pins, ...askedPins] }).map(reported);
  const tokens = estimated ? "estimated" : "counted";
  return { format, messageCount, contextMessageCount, tokens, compactions, findings, warnings, session, sessions };
}

function describe({ title, cannotShow }: FileStatus, report: InspectReport): string {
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
