import { requireCapabilities } from "../../domain/engine/capabilities.ts";
import type { CompactParams, CompactResult } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import { InvalidResultError } from "../../domain/engine/shapes.ts";
import { compactionThreshold } from "../../domain/pressure.ts";
import type { SpanInput } from "../../domain/spans.ts";
import { threadCompactedMessage } from "../../domain/turn/command-messages.ts";
import type { NativeCompaction } from "../../domain/turn/outcome.ts";
import { messageOf } from "../../support/errors.ts";
import { estimateTokensOf } from "../../support/estimate.ts";
import { isRecord } from "../../support/values.ts";
import type { LifecycleParams } from "../engines/engine-host.ts";
import type { TurnContext } from "./context.ts";
import { assemble, readAndBootstrap, readMirror, recordedBy } from "./engine-steps.ts";
import { tailIn, windowUnderPressure } from "./pressure.ts";
import { adoptSuccessor } from "./successor.ts";
import { toolCatalog } from "./tool-catalog.ts";

/** The runtime's own compaction. A failure is a result: it is never retried, least of all as a prompt. */
export async function compactNatively(
  context: TurnContext,
  cause: SpanInput<"native-compaction">,
): Promise<NativeCompaction> {
  const { step, harness, signal, script, store, plugins, engine, engineHost } = context;
  const { compactionHooks, keepsCommands } = store.policy;
  const announces = compactionHooks === "around-compactor" && harness.id === "openclaw" && !engine.info.ownsCompaction;
  try {
    const before = announces ? await engineHost.history() : [];
    if (announces)
      await plugins.announceCompaction("started", undefined, { messageCount: before.length, sessionFile: undefined });
    const outcome = await step("native-compaction", cause, () =>
      harness.compact({ signal, script, tail: cause.trigger === "auto" ? tailIn(context) : undefined }),
    );
    if (!outcome.compacted) return outcome;
    if (announces) {
      const after = await engineHost.history();
      await plugins.announceCompaction("completed", after, { compactedCount: before.length - after.length });
    }
    if (keepsCommands && harness.id === "codex")
      await store.mirror.appendMessages([threadCompactedMessage(outcome.threadId)]);
    return outcome;
  } catch (error) {
    return { ok: false, compacted: false, reason: messageOf(error) };
  }
}

/** `tokensBefore` is 0 because the protocol gives no figure; the audit has the real ones. */
export function asCompactResult({ ok, compacted, reason, threadId, details }: NativeCompaction): CompactResult {
  return { ok, compacted, reason, result: { tokensBefore: 0, details: { ...details, threadId } } };
}

/** `/compact`, by the session's policy. */
export function runCompaction(context: TurnContext, customInstructions?: string): Promise<CompactResult> {
  const { store, engine, harness } = context;
  // The built-in runtime asks any engine, which may delegate. Codex is asked unless the engine owns compaction.
  const asksEngine =
    store.setup.compaction === "engine-first" && (harness.id === "openclaw" || engine.info.ownsCompaction === true);
  return fenced(context, "manual", async (native) =>
    asksEngine ? engineThenNative(context, native, customInstructions) : asCompactResult(await native()),
  );
}

/** For the built-in runtime, once the context is too long or nearly so. */
export function compactForOverflow(context: TurnContext): Promise<CompactResult> {
  return fenced(context, "auto", async (native) =>
    context.store.setup.compaction === "native-only"
      ? asCompactResult(await native())
      : compactThroughEngine(context, { compactionTarget: "budget" }),
  );
}

/** `native` runs at most once however often it is called, so an engine that delegates causes no second compaction. */
async function fenced(
  context: TurnContext,
  trigger: "manual" | "auto",
  compact: (native: () => Promise<NativeCompaction>) => Promise<CompactResult>,
): Promise<CompactResult> {
  const { fence, store } = context;
  using hold = fence.holdForCompaction((delegated) => compactNatively(context, { trigger, delegated }));
  if (store.policy.compactionHooks !== "around-all") return await compact(() => hold.native());
  const history = await store.mirror.messages();
  return await announced(context, history, () => compact(() => hold.native()));
}

async function announced(
  { plugins, engineHost }: TurnContext,
  history: AgentMessage[] | undefined,
  compact: () => Promise<CompactResult>,
): Promise<CompactResult> {
  const { sessionId } = engineHost.target;
  await plugins.announceCompaction("started", history);
  const result = await compact();
  const previousSessionId = engineHost.target.sessionId === sessionId ? undefined : sessionId;
  if (result.ok && result.compacted)
    await plugins.announceCompaction("completed", history, {
      tokenCount: result.result?.tokensAfter,
      previousSessionId,
    });
  return result;
}

type Request = Pick<CompactParams, "compactionTarget" | "customInstructions">;

function compactThroughEngine(context: TurnContext, request: Request): Promise<CompactResult> {
  const { engine, store } = context;
  const announces = store.policy.compactionHooks === "around-compactor" && engine.info.ownsCompaction;
  return announces ? announced(context, undefined, () => askEngine(context, request)) : askEngine(context, request);
}

async function askEngine(context: TurnContext, request: Request): Promise<CompactResult> {
  const { engine, engineHost, plugins, store, signal } = context;
  const { storage, setsAsideAfterCompact } = store.policy;
  const params = (): LifecycleParams => engineHost.paramsFor(engine, { caller: "compaction" });
  const { sessionId, sessionKey, sessionFile, sessionTarget, runtimeSettings, runtimeContext, tokenBudget } = params();
  const session = {
    sessionId,
    sessionKey,
    sessionTarget,
    agentId: sessionTarget?.agentId,
    ...(storage === "file" && { sessionFile }),
  };
  const given = {
    ...session,
    runtimeSettings,
    runtimeContext,
    tokenBudget,
    force: true,
    ...request,
    abortSignal: signal,
  };
  try {
    const result = await engine.compact(given).catch((error: unknown) => {
      const threw = !signal.aborted && !(error instanceof InvalidResultError);
      if (setsAsideAfterCompact && threw && request.compactionTarget === "threshold" && plugins.engineOwner)
        plugins.engineOwner.isSetAside = true;
      throw error;
    });
    if (!result.ok || !result.compacted) return result;
    await adoptSuccessor(context, result);
    await params().runMaintenance({ ...params(), reason: "compaction" });
    return result;
  } catch (error) {
    return { ok: false, compacted: false, reason: messageOf(error) };
  }
}

/**
 * No engine reports what it kept, so the audit compares assemblies. Asking a plugin for one can make it compact, so it
 * is never asked beforehand, and afterwards only where the host allows. A built-in engine's answer changes nothing.
 */
async function audited(context: TurnContext, compact: () => Promise<CompactResult>): Promise<CompactResult> {
  const { engineHost, plugins, store, step, signal } = context;
  const { asksForAudit } = store.policy;
  const isBuiltin = !plugins.engineOwner || context.unsteppedEngine !== plugins.engine;
  const ours = recordedBy(context, (kind, input, work) => step(kind, { ...input, forAudit: true }, work));
  const look = async (): Promise<unknown> =>
    assemble(ours, { history: await engineHost.history(), tools: await toolCatalog(context) });

  await (asksForAudit ? readAndBootstrap(ours) : readMirror(context));
  if (isBuiltin) await look();
  if (signal.aborted) return { ok: false, compacted: false, reason: "cancelled" };
  const result = await compact();
  if (isBuiltin || asksForAudit) await look();
  return result;
}

async function engineThenNative(
  context: TurnContext,
  native: () => Promise<NativeCompaction>,
  customInstructions?: string,
): Promise<CompactResult> {
  const { engine, engineHost, harness, store, signal } = context;
  requireCapabilities(engine.info, "manual-compact", harness.capabilities);
  const { mirror } = store;
  const primary = await audited(context, () =>
    compactThroughEngine(context, { compactionTarget: "threshold", customInstructions }),
  );

  if (harness.id !== "codex" || (signal.aborted && !primary.ok)) return primary;
  if (store.policy.codexFollows === "on-success" && !(primary.ok && primary.compacted)) return primary;
  const { ok, compacted, reason, threadId } = await native();
  if (store.mirror !== mirror) await store.bind({ unusable: "the compaction began a successor session" });
  if (compacted)
    engineHost.paramsFor(engine).log("codex native compaction completed alongside context-engine compaction");
  const own = primary.result?.details;
  const details = {
    ...(isRecord(own) ? own : { engine: own }),
    codexNativeCompaction: { ok, compacted, reason, threadId },
  };
  return { ...primary, result: { tokensBefore: 0, ...primary.result, details } };
}

/** The built-in runtime compacts before a turn that would leave less than its reserve. */
export async function compactIfFull(context: TurnContext, prompt: string): Promise<void> {
  const [window, { contextTokens = 0 }] = [windowUnderPressure(context, "openclaw"), context.engineHost];
  const isFull = window && contextTokens > 0 && contextTokens + estimateTokensOf(prompt) >= compactionThreshold(window);
  if (isFull && (await compactForOverflow(context)).compacted) await context.engineHost.forgetUsage();
}
