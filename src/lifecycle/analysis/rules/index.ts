import type { Rule } from "../findings/rule.ts";
import { accumulatingContext } from "./accumulating-context.ts";
import { brokenCharacter } from "./broken-character.ts";
import { brokenToolPair } from "./broken-tool-pair.ts";
import { brokenTranscript } from "./broken-transcript.ts";
import { budgetOverWindow } from "./budget-over-window.ts";
import { cacheMiss } from "./cache-miss.ts";
import { commitNotIdempotent } from "./commit-not-idempotent.ts";
import { compactionLoop } from "./compaction-loop.ts";
import { completionRefused } from "./completion-refused.ts";
import { contextlessThread } from "./contextless-thread.ts";
import { deadSession } from "./dead-session.ts";
import { declinedUnderPressure } from "./declined-under-pressure.ts";
import { duplicatedHistory } from "./duplicated-history.ts";
import { duplicatedPrompt } from "./duplicated-prompt.ts";
import { emptyCompaction } from "./empty-compaction.ts";
import { engineBypassed } from "./engine-bypassed.ts";
import { engineError } from "./engine-error.ts";
import { engineSetAside } from "./engine-set-aside.ts";
import { estimateDrift } from "./estimate-drift.ts";
import { failureOnlyLogged } from "./failure-only-logged.ts";
import { growingSummary } from "./growing-summary.ts";
import { heavyOverhead } from "./heavy-overhead.ts";
import { historyAfterReset } from "./history-after-reset.ts";
import { historyReordered } from "./history-reordered.ts";
import { hollowSummary } from "./hollow-summary.ts";
import { hooksBlocked } from "./hooks-blocked.ts";
import { idleSpend } from "./idle-spend.ts";
import { inputMutated } from "./input-mutated.ts";
import { inputTruncated } from "./input-truncated.ts";
import { instructionNotDelivered } from "./instruction-not-delivered.ts";
import { invalidShape } from "./invalid-shape.ts";
import { inventedResult } from "./invented-result.ts";
import { neededAgain } from "./needed-again/index.ts";
import { needlessCompaction } from "./needless-compaction.ts";
import { noProgress } from "./no-progress.ts";
import { nobodyCompacts } from "./nobody-compacts.ts";
import { notASummary } from "./not-a-summary.ts";
import { notDeterministic } from "./not-deterministic.ts";
import { notProvided } from "./not-provided.ts";
import { outage } from "./outage.ts";
import { overBudget } from "./over-budget.ts";
import { oversizedResult } from "./oversized-result.ts";
import { partialBootstrap } from "./partial-bootstrap.ts";
import { pinnedFactLost } from "./pinned-fact-lost.ts";
import { pluginRefused } from "./plugin-refused.ts";
import { projectionLoss } from "./projection-loss.ts";
import { recentTurnMissing } from "./recent-turn-missing.ts";
import { slowStep } from "./slow-step.ts";
import { summarySpared } from "./summary-spared.ts";
import { survivesCompaction } from "./survives-compaction.ts";
import { thinkingAltered } from "./thinking-altered.ts";
import { threadChurn } from "./thread-churn.ts";
import { toolsNotOffered } from "./tools-not-offered.ts";
import { turnNotCommitted } from "./turn-not-committed.ts";
import { unexplainedCut } from "./unexplained-cut.ts";
import { unstablePrefix } from "./unstable-prefix.ts";
import { windowMismatch } from "./window-mismatch.ts";

/** In the order of the manual. */
export const RULES: Rule[] = [
  engineError,
  failureOnlyLogged,
  invalidShape,
  turnNotCommitted,
  commitNotIdempotent,
  partialBootstrap,
  slowStep,
  toolsNotOffered,
  recentTurnMissing,
  duplicatedHistory,
  duplicatedPrompt,
  brokenToolPair,
  inventedResult,
  notDeterministic,
  brokenCharacter,
  overBudget,
  estimateDrift,
  inputTruncated,
  unstablePrefix,
  projectionLoss,
  contextlessThread,
  threadChurn,
  accumulatingContext,
  instructionNotDelivered,
  emptyCompaction,
  declinedUnderPressure,
  nobodyCompacts,
  compactionLoop,
  notASummary,
  pinnedFactLost,
  hollowSummary,
  deadSession,
  historyAfterReset,
  survivesCompaction,
  neededAgain,
  idleSpend,
  noProgress,
  heavyOverhead,
  outage,
  windowMismatch,
  unexplainedCut,
  needlessCompaction,
  growingSummary,
  cacheMiss,
  oversizedResult,
  brokenTranscript,
  thinkingAltered,
  budgetOverWindow,
  historyReordered,
  engineBypassed,
  engineSetAside,
  hooksBlocked,
  summarySpared,
  pluginRefused,
  inputMutated,
  completionRefused,
  notProvided,
].flat();

export const RULE_IDS: string[] = [...new Set(RULES.map(({ id }) => id))];
