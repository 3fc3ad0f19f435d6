import type { AssembleResult } from "../../domain/engine/contract.ts";
import type { Step } from "../../domain/source.ts";
import { derivedByKey } from "../../support/derived.ts";
import { countTokens } from "../../support/tokens.ts";
import { assembliesAround, revealingStep } from "../compactions/assemblies.ts";
import { auditOf } from "../compactions/audits.ts";
import { tokensIn } from "../context/messages.ts";
import type { Entry } from "../conversation/conversation.ts";
import type { SessionEvidence } from "./evidence.ts";
import type { Hit } from "./finding.ts";
import { quote } from "./wording.ts";

const sizeOf = (assembly: AssembleResult | undefined): number | undefined =>
  assembly && tokensIn(assembly.messages) + countTokens(assembly.systemPromptAddition ?? "");

/** In an assembly of less than this, a fair summary may outweigh what it replaces. */
const MIN_ASSEMBLY_TOKENS = 500;

/** What one call to the engine's `compact` claimed, beside what the assemblies around it show. */
export interface Attempt {
  step: Step<"compact">;
  compacted: boolean;
  reason: string;
  forced: boolean;
  budget: number;
  ownsCompaction?: boolean;
  delegated: boolean;
  claimed: { before?: number; after?: number };
  counted: { before?: number; after?: number };
  /** It did replace messages, of which there were too few to gain by it. */
  hadLittleToFree: boolean;
}

const attemptOf = derivedByKey((step: Step<"compact">, _revealedBy: number, entry: Entry): Attempt | undefined => {
  const outcome = step.output;
  if (!outcome) return undefined;
  const { force, tokenBudget } = step.input as { force?: boolean; tokenBudget?: number };
  const numeric = (value: unknown): number | undefined => (typeof value === "number" && value > 0 ? value : undefined);
  const { engine } = entry;
  const { before, after } = assembliesAround(entry, step);
  const isSmall = before !== undefined && tokensIn(before.messages) < MIN_ASSEMBLY_TOKENS;
  return {
    step,
    compacted: outcome.compacted,
    reason: typeof outcome.reason === "string" ? ` (${quote(outcome.reason)})` : "",
    forced: force === true,
    budget: tokenBudget ?? Infinity,
    ownsCompaction: engine && engine.ownsCompaction === true,
    delegated: entry.steps("native-compaction").some((each) => each.input.delegated),
    claimed: { before: numeric(outcome.result?.tokensBefore), after: numeric(outcome.result?.tokensAfter) },
    counted: { before: sizeOf(before), after: sizeOf(after) },
    hadLittleToFree: isSmall && (auditOf(entry, step) ?? []).some(({ fate }) => fate === "dropped"),
  };
});

/** Has `judge` look at each call to the engine's `compact` that has ended. The turn after it may change the verdict. */
export const eachAttempt =
  (judge: (attempt: Attempt) => Hit | undefined) =>
  ({ conversation }: SessionEvidence): Hit[] =>
    conversation.entries
      .filter(({ isRunning }) => !isRunning)
      .flatMap((entry) =>
        entry.steps("compact").flatMap((step) => attemptOf(step, revealingStep(entry, step)?.id ?? 0, entry) ?? []),
      )
      .flatMap((attempt) => judge(attempt) ?? []);
