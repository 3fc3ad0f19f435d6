import type { Finding } from "../../analysis/findings/finding.ts";
import { kindOfMessage } from "../../analysis/findings/wording.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import { bySeverity, type Severity } from "../../domain/views/blame.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import type { Session } from "../../runtime/session/session.ts";
import { mask } from "../../support/secrets.ts";
import { findingsIn } from "../scenario/expectations.ts";
import { playScenario } from "../scenario/play.ts";
import type { ScenarioStep } from "../scenario/scenario.ts";

/** What a session is put through. */
export interface Trial {
  history: AgentMessage[];
  steps: ScenarioStep[];
}

/** A finding that counts against the engine, or a step that did not end as it should. */
export interface Fault {
  rule: string;
  severity: Severity;
  message: string;
  /** The same for the same fault, in whichever case it shows. */
  identity: string;
  place?: ViewLink;
}

export const STEP_FAILED = "step-failed";

/** These say whether OpenClaw would run the plugin at all, which is no one case's matter. */
export const ADMISSION_RULES = ["engine-bypassed", "plugin-refused", "hooks-blocked"];

export interface Outcome {
  findings: Finding[];
  faults: Fault[];
  /** Where Turnscope let the engine down. What the engine does after that says nothing about it. */
  gap?: Finding;
}

export async function playTrial(
  session: Session,
  trial: Trial,
  { signal, failOn }: { signal: AbortSignal; failOn: Severity },
): Promise<Outcome> {
  const played = await playScenario(session, { ...trial, title: "", pins: [], files: {}, setup: {} }, { signal });
  signal.throwIfAborted();
  const findings = await findingsIn(session);
  const gap = findings.find(({ blame }) => blame === "turnscope");
  if (gap) return { findings, faults: [], gap };

  const found = findings
    .filter(({ rule, blame }) => blame === "engine" && !ADMISSION_RULES.includes(rule))
    .filter((finding) => bySeverity(finding, { severity: failOn }) <= 0)
    .map(({ rule, severity, message, subject, place }): Fault => {
      return { rule, severity, message: mask(message), identity: [rule, severity, subject].join(), place };
    });
  const unmet = played.flatMap(({ failures, submitted }) =>
    failures.map((message): Fault => ({
      rule: STEP_FAILED,
      severity: "error",
      message: mask(message),
      identity: kindOfMessage(message),
      place: submitted && { rootId: submitted.spanId, view: "step" },
    })),
  );
  return { findings, faults: [...found, ...unmet] };
}
