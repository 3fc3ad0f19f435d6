import { requireCapabilities } from "../../domain/engine/capabilities.ts";
import type { CompactParams, CompactResult } from "../../domain/engine/contract.ts";
import type { SpanInput } from "../../domain/spans.ts";
import type { NativeCompaction } from "../../domain/turn/outcome.ts";
import { messageOf } from "../../support/errors.ts";
import { isRecord } from "../../support/values.ts";
import type { TurnContext } from "./context.ts";
import { assemble, readAndBootstrap } from "./engine-steps.ts";
import { toolCatalog } from "./tool-catalog.ts";

/** The runtime's own compaction. A failure is a result: it is never retried, least of all as a prompt. */
export async function compactNatively(
  { step, harness, signal, script }: TurnContext,
  cause: SpanInput<"native-compaction">,
): Promise<NativeCompaction> {
  try {
    return await step("native-compaction", cause, () => harness.compact({ signal, script }));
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

/** For the built-in runtime, once the model has said that the context is too long. */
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
  const { fence, plugins, store } = context;
  using hold = fence.holdForCompaction((delegated) => compactNatively(context, { trigger, delegated }));
  const history = await store.mirror.messages();
  await plugins.announceCompaction("started", history);
  const result = await compact(() => hold.native());
  if (result.ok && result.compacted) await plugins.announceCompaction("completed", history, result.result?.tokensAfter);
  return result;
}

async function compactThroughEngine(
  { engine, engineHost, signal }: TurnContext,
  request: Pick<CompactParams, "compactionTarget" | "customInstructions">,
): Promise<CompactResult> {
  const params = engineHost.paramsFor(engine);
  const { sessionId, sessionKey, sessionFile, sessionTarget, runtimeSettings, runtimeContext, tokenBudget } = params;
  const session = { sessionId, sessionKey, sessionFile, sessionTarget, agentId: sessionTarget.agentId };
  const result = await engine
    .compact({ ...session, runtimeSettings, runtimeContext, tokenBudget, force: true, ...request, abortSignal: signal })
    .catch((error: unknown): CompactResult => ({ ok: false, compacted: false, reason: messageOf(error) }));
  if (result.ok && result.compacted) await params.runMaintenance({ ...params, reason: "compaction" });
  return result;
}

async function engineThenNative(
  context: TurnContext,
  native: () => Promise<NativeCompaction>,
  customInstructions?: string,
): Promise<CompactResult> {
  const { engine, engineHost, harness, store, signal } = context;
  requireCapabilities(engine.info, "manual-compact", harness.capabilities);

  // No engine reports what it kept, so the audit compares an assembly from before with one from after.
  const tools = await toolCatalog(context);
  await assemble(context, { history: await readAndBootstrap(context), tools });
  if (signal.aborted) return { ok: false, compacted: false, reason: "cancelled" };
  const primary = await compactThroughEngine(context, { compactionTarget: "threshold", customInstructions });
  await assemble(context, { history: await store.mirror.messages(), tools });

  if (harness.id !== "codex") return primary;
  const { ok, compacted, reason, threadId } = await native();
  if (compacted)
    engineHost.paramsFor(engine).log("codex native compaction completed alongside context-engine compaction");
  const own = primary.result?.details;
  const details = {
    ...(isRecord(own) ? own : { engine: own }),
    codexNativeCompaction: { ok, compacted, reason, threadId },
  };
  return { ...primary, result: { tokensBefore: 0, ...primary.result, details } };
}
