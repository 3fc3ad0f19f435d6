import type { ReportedFinding } from "../../analysis/findings/reported.ts";
import type { Footprint } from "../../analysis/views/footprint.ts";
import { sum } from "../../support/basics.ts";
import type { CaseResult } from "./check.ts";
import { ADMISSION_RULES } from "./trial.ts";

/** The three things that an author or an operator wants to know. */
export interface Verdict {
  runsInOpenClaw: boolean;
  /** Why it does not, and what of it would not without a change to OpenClaw's config. */
  obstacles: ReportedFinding[];
  /** Null when nothing failed, and yet a gap in Turnscope or an interruption left cases unjudged. */
  correct: boolean | null;
  /** Over all cases, except that `addedTokens` is the largest. */
  cost: Footprint;
}

/** Without its hooks a plugin still runs, and the operator can grant them. */
export const barsPlugin = ({ rule }: ReportedFinding): boolean => rule !== "hooks-blocked";

export function verdictOn(cases: CaseResult[], interrupted: boolean): Verdict {
  const findings = cases.flatMap((each) => each.findings);
  const admission = findings.filter(({ rule }) => ADMISSION_RULES.includes(rule));
  const obstacles = [...new Map(admission.toReversed().map((each) => [each.message, each])).values()].toReversed();
  const isPartial =
    interrupted ||
    findings.some(({ blame }) => blame === "turnscope") ||
    cases.every(({ status }) => status === "skipped");
  const total = (figure: keyof Footprint): number => sum(cases, ({ cost }) => cost[figure]);
  return {
    runsInOpenClaw: !obstacles.some(barsPlugin),
    obstacles,
    correct: cases.some(({ faults }) => faults.length > 0) ? false : isPartial ? null : true,
    cost: {
      turns: total("turns"),
      addedTokens: Math.max(0, ...cases.map(({ cost }) => cost.addedTokens)),
      engineMs: total("engineMs"),
      modelCalls: total("modelCalls"),
      modelTokens: total("modelTokens"),
      ownRequests: total("ownRequests"),
      inputTokens: total("inputTokens"),
      cachedTokens: total("cachedTokens"),
    },
  };
}
