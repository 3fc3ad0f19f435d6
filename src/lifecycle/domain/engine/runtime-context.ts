import { withoutUndefined } from "../../support/values.ts";
import type { PromptCache, RuntimeContext, Usage } from "./contract.ts";

export interface RuntimeContextParams {
  /** What the host knows and offers for this run. */
  attempt: Pick<RuntimeContext, "provider" | "model" | "agentHarnessId" | "sessionTarget" | "llm">;
  workspaceDir: string;
  agentDir: string;
  tokenBudget?: number;
  currentTokenCount?: number;
  promptCache?: PromptCache;
}

export function buildHarnessContextEngineRuntimeContext(params: RuntimeContextParams): RuntimeContext {
  const { provider, model, agentHarnessId, sessionTarget, llm } = params.attempt;
  const { workspaceDir, agentDir, tokenBudget, currentTokenCount, promptCache } = params;
  return withoutUndefined({
    provider,
    model,
    agentHarnessId,
    sessionTarget,
    llm,
    cwd: workspaceDir,
    workspaceDir,
    agentDir,
    tokenBudget,
    currentTokenCount,
    promptCache,
  });
}

/** The size of a request, cached or not. */
export function promptTokens(usage: Partial<Usage>): number {
  return (usage.input ?? 0) + (usage.cacheRead ?? 0) + (usage.cacheWrite ?? 0);
}

/** Takes the token count from the last model call: a turn's running total would overstate the context. */
export function buildHarnessContextEngineRuntimeContextFromUsage(
  params: Omit<RuntimeContextParams, "currentTokenCount"> & { lastCallUsage?: Partial<Usage> },
): RuntimeContext {
  const currentTokenCount = promptTokens(params.lastCallUsage ?? {}) || undefined;
  return buildHarnessContextEngineRuntimeContext({ ...params, currentTokenCount });
}
