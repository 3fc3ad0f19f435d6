import { messageOf } from "../../support/errors.ts";
import { commitsTurns } from "./capabilities.ts";
import type {
  AssembleParams,
  AssembleResult,
  BootstrapParams,
  ContextEngine,
  MaintainParams,
  MaintenanceResult,
  RuntimeContext,
  TurnAnchors,
} from "./contract.ts";
import type { AgentMessage } from "./messages.ts";
import { assemblyShape, checkResult } from "./shapes.ts";

/** Takes a structured event. Its fields are ids, counts and reasons, never prompt text. */
export type LifecycleLog = (event: string, fields?: Record<string, string | number | boolean | undefined>) => void;

interface HelperParams {
  contextEngine?: ContextEngine;
  /** What may change the transcript. Only maintenance is given it. */
  sessionManager?: Pick<RuntimeContext, "rewriteTranscriptEntries">;
  runMaintenance?: (params: MaintenanceParams) => Promise<unknown>;
  warn?: (message: string) => void;
  log?: LifecycleLog;
}

export interface MaintenanceParams extends MaintainParams, Omit<HelperParams, "runMaintenance"> {
  reason: "bootstrap" | "turn" | "compaction";
  /** Starts work that the turn does not wait for. Without it, background maintenance is awaited. */
  runInBackground?: (work: () => Promise<unknown>) => void;
}

function sessionOf(params: BootstrapParams): BootstrapParams {
  const { sessionId, sessionKey, sessionFile, sessionTarget, runtimeSettings, runtimeContext } = params;
  return { sessionId, sessionKey, sessionFile, sessionTarget, runtimeSettings, runtimeContext };
}

/** Runs `maintain`. A failure is a warning. */
export async function runHarnessContextEngineMaintenance(
  params: MaintenanceParams,
): Promise<MaintenanceResult | undefined> {
  const { contextEngine, reason, runInBackground, warn, log } = params;
  if (!contextEngine?.maintain) {
    log?.("codex context engine maintenance skipped", { reason: "not implemented" });
    return undefined;
  }
  const deferred = reason === "turn" && contextEngine.info.turnMaintenanceMode === "background";
  const runtimeContext: RuntimeContext = {
    ...params.runtimeContext,
    rewriteTranscriptEntries: params.sessionManager?.rewriteTranscriptEntries,
    ...(deferred && { allowDeferredCompactionExecution: true }),
  };
  const maintain = async (): Promise<MaintenanceResult | undefined> => {
    try {
      return await contextEngine.maintain?.({ ...sessionOf(params), runtimeContext, abortSignal: params.abortSignal });
    } catch (error) {
      warn?.(`context engine maintain failed (${reason}): ${messageOf(error)}`);
      return undefined;
    }
  };
  if (!deferred || !runInBackground) return maintain();
  runInBackground(maintain);
  return undefined;
}

/** Lets the engine import a transcript that already exists, then maintain it. A failure is a warning. */
export async function bootstrapHarnessContextEngine(
  params: HelperParams & BootstrapParams & { hadSessionFile: boolean },
): Promise<void> {
  const { contextEngine, hadSessionFile, runMaintenance = runHarnessContextEngineMaintenance, warn, log } = params;
  if (!hadSessionFile || !(contextEngine?.bootstrap || contextEngine?.maintain)) return;
  log?.("codex context engine bootstrap started");
  try {
    await contextEngine.bootstrap?.(sessionOf(params));
    await runMaintenance({ ...params, reason: "bootstrap" });
    log?.("codex context engine bootstrap completed");
  } catch (error) {
    log?.("codex context engine bootstrap failed");
    warn?.(`context engine bootstrap failed: ${messageOf(error)}`);
  }
}

/** Asks the engine for this turn's context. Throws when it fails or returns nonsense, so the caller can fall back. */
export async function assembleHarnessContextEngine(
  params: AssembleParams & { contextEngine?: ContextEngine; modelId?: string },
): Promise<AssembleResult | undefined> {
  const { contextEngine, messages, prompt, tokenBudget, availableTools, citationsMode } = params;
  if (!contextEngine) return undefined;
  const { sessionId, sessionKey, runtimeSettings, runtimeContext } = params;
  const result = await contextEngine.assemble({
    sessionId,
    sessionKey,
    runtimeSettings,
    runtimeContext,
    messages,
    prompt,
    tokenBudget,
    availableTools,
    citationsMode,
    model: params.modelId ?? params.model,
  });
  return checkResult("assemble", assemblyShape, result);
}

export interface FinalizeParams extends HelperParams, Omit<BootstrapParams, "sessionId"> {
  sessionIdUsed: string;
  promptError: boolean;
  aborted: boolean;
  yieldAborted: boolean;
  isHeartbeat?: boolean;
  /** The whole history, this turn included. */
  messagesSnapshot: AgentMessage[];
  prePromptMessageCount: number;
  tokenBudget?: number;
  /**
   * Needed for `commitTurn`. Without them, as after a failed mirror write, a durable engine gets the `afterTurn` chain
   * instead, and the turn counts as not handed over.
   */
  anchors?: TurnAnchors;
}

/** Hands a finished turn to the engine, and runs maintenance if it went well. */
export async function finalizeHarnessContextEngineTurn(
  params: FinalizeParams,
): Promise<{ postTurnFinalizationSucceeded: boolean }> {
  const { contextEngine, runMaintenance = runHarnessContextEngineMaintenance, warn, log } = params;
  if (!contextEngine) return { postTurnFinalizationSucceeded: true };
  const session = sessionOf({ ...params, sessionId: params.sessionIdUsed });

  let succeeded = true;
  for (const [method, call] of handoverCalls(contextEngine, session, params)) {
    try {
      await call();
    } catch (error) {
      succeeded = false;
      warn?.(`context engine ${method} failed: ${messageOf(error)}`);
    }
  }
  log?.(`codex context engine finalize ${succeeded ? "completed" : "failed"}`);

  const reason = shortfallOf(params) ?? (succeeded ? undefined : "finalize failed");
  if (reason) log?.("codex context engine maintenance skipped", { reason });
  else await runMaintenance({ ...params, ...session, reason: "turn" });
  return { postTurnFinalizationSucceeded: succeeded };
}

function shortfallOf({ promptError, aborted, yieldAborted }: FinalizeParams): string | undefined {
  if (promptError) return "prompt error";
  if (aborted) return "aborted";
  return yieldAborted ? "yielded" : undefined;
}

type Handover = [method: string, call: () => Promise<unknown> | undefined];

function handoverCalls(engine: ContextEngine, session: BootstrapParams, params: FinalizeParams): Handover[] {
  if (!commitsTurns(engine)) return afterTurnChain(engine, session, params);
  const { messagesSnapshot, prePromptMessageCount, anchors, isHeartbeat } = params;
  const messages = messagesSnapshot.slice(prePromptMessageCount);
  if (shortfallOf(params)) return [];
  if (!anchors) {
    const refusal = new Error("it was not called, for want of the turn's anchors");
    return [["commitTurn", () => Promise.reject(refusal)], ...afterTurnChain(engine, session, params)];
  }
  const advancementKey = anchors.admission.logicalTurnId;
  return [["commitTurn", () => engine.commitTurn?.({ ...session, ...anchors, advancementKey, messages, isHeartbeat })]];
}

function afterTurnChain(engine: ContextEngine, session: BootstrapParams, params: FinalizeParams): Handover[] {
  const { messagesSnapshot, prePromptMessageCount, tokenBudget, isHeartbeat } = params;
  const { sessionId, sessionKey } = session;
  const messages = messagesSnapshot.slice(prePromptMessageCount);
  if (engine.afterTurn) {
    const turn = { ...session, messages: messagesSnapshot, prePromptMessageCount, tokenBudget, isHeartbeat };
    return [["afterTurn", () => engine.afterTurn?.(turn)]];
  }
  if (messages.length === 0) return [];
  if (engine.ingestBatch)
    return [["ingestBatch", () => engine.ingestBatch?.({ sessionId, sessionKey, messages, isHeartbeat })]];
  return messages.map((message) => ["ingest", () => engine.ingest({ sessionId, sessionKey, message, isHeartbeat })]);
}
