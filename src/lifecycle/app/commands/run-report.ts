import type { AuditSummary } from "../../analysis/compactions/audits.ts";
import { reported, type ReportedFinding } from "../../analysis/findings/reported.ts";
import type { QueryResult } from "../../analysis/queries.ts";
import type { HostId } from "../../domain/settings/choices.ts";
import type { TurnResult } from "../../domain/spans.ts";
import type { Session } from "../../runtime/session/session.ts";
import { findingsIn } from "../../workflows/scenario/expectations.ts";
import type { PlayedStep } from "../../workflows/scenario/play.ts";

/** What `run --json` prints. */
export interface RunReport {
  version: 1;
  sessionId: string;
  sessionFile: string;
  host: HostId;
  turns: TurnResult[];
  commands: { command: string; reply: string }[];
  compactions: {
    trigger: "manual" | "auto";
    policy: string;
    ok: boolean;
    compacted: boolean;
    reason?: string;
    details?: unknown;
    audits: (Pick<AuditSummary, "backend" | "tokensBefore" | "tokensAfter" | "summary" | "encrypted" | "claimed"> & {
      entries: QueryResult<"auditEntries">;
    })[];
  }[];
  findings: (Pick<ReportedFinding, "rule" | "severity" | "message" | "turn"> & Partial<ReportedFinding>)[];
  failures: { step: number; message: string }[];
}

/** Covers the steps just played, and not what a continued session held before span `since`. */
export async function runReport(session: Session, played: PlayedStep[], since: number): Promise<RunReport> {
  const isNew = ({ rootId }: { rootId: number }): boolean => rootId > since;
  const compactions = (await session.query("compactions", undefined)).filter(isNew);
  const findings = await findingsIn(session, since);
  const withEntries = async (audit: AuditSummary): Promise<RunReport["compactions"][number]["audits"][number]> => {
    const { spanId, counts: _counts, ...figures } = audit;
    return { ...figures, entries: await session.query("auditEntries", { spanId }) };
  };

  return {
    version: 1,
    sessionId: session.id,
    sessionFile: session.store.mirror.file,
    host: session.store.host,
    turns: played.flatMap(({ submitted }) => (submitted?.kind === "turn" ? [submitted.result] : [])),
    commands: played.flatMap(({ step, submitted }) =>
      submitted?.kind === "command" ? [{ command: step.say, reply: submitted.result.text }] : [],
    ),
    compactions: await Promise.all(
      compactions.map(async ({ rootId: _rootId, turn: _turn, layers: _inDetails, audits, ...compaction }) => ({
        ...compaction,
        audits: await Promise.all(audits.map(withEntries)),
      })),
    ),
    findings: findings.map(reported),
    failures: played.flatMap(({ failures }, index) => failures.map((message) => ({ step: index + 1, message }))),
  };
}
