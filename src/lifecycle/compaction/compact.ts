import { requireCapabilities } from "../engine/capabilities.ts";
import type { CompactResult } from "../engine/contract.ts";
import type { NativeCompaction } from "../harness/harness.ts";
import { messageOf } from "../support/errors.ts";
import { isRecord } from "../support/values.ts";
import { assemble, readAndBootstrap } from "../turn/engine-steps.ts";
import type { Job } from "../turn/job.ts";

/** The runtime's own compaction. A failure is a result: it is never retried, least of all as a prompt. */
export async function compactNatively(
  { step, harness, signal, script }: Job,
  delegated?: boolean,
): Promise<NativeCompaction> {
  try {
    return await step("native-compaction", { trigger: "manual", delegated }, () => harness.compact({ signal, script }));
  } catch (error) {
    return { ok: false, compacted: false, reason: messageOf(error) };
  }
}

/** `tokensBefore` is 0 because the protocol gives no figure; the audit has the real ones. */
export function asCompactResult({ ok, compacted, reason, threadId, details }: NativeCompaction): CompactResult {
  return { ok, compacted, reason, result: { tokensBefore: 0, details: { ...details, threadId } } };
}

/**
 * `/compact`, by the session's policy. `native` runs at most once however often it is called, so an engine that
 * delegates to the runtime does not cause a second compaction.
 */
export async function runCompaction(
  job: Job,
  native: () => Promise<NativeCompaction>,
  customInstructions?: string,
): Promise<CompactResult> {
  const { plugins, store, engine } = job;
  const engineFirst = store.setup.compaction === "engine-first" && engine.info.ownsCompaction === true;
  const history = await store.mirror.messages();

  await plugins.announceCompaction("started", history);
  const result = engineFirst
    ? await engineThenNative(job, native, customInstructions)
    : asCompactResult(await native());
  if (result.ok && result.compacted) await plugins.announceCompaction("completed", history, result.result?.tokensAfter);
  return result;
}

async function engineThenNative(
  job: Job,
  native: () => Promise<NativeCompaction>,
  customInstructions?: string,
): Promise<CompactResult> {
  const { engine, engineHost, harness, plugins, store, signal } = job;
  requireCapabilities(engine.info, "manual-compact", harness.capabilities);
  const params = engineHost.paramsFor(engine);
  const { sessionId, sessionKey, sessionFile, sessionTarget, runtimeSettings, runtimeContext, tokenBudget } = params;

  // No engine reports what it kept, so the audit compares an assembly from before with one from after.
  const tools = await plugins.tools();
  await assemble(job, { history: await readAndBootstrap(job), tools });
  if (signal.aborted) return { ok: false, compacted: false, reason: "cancelled" };
  const primary = await engine
    .compact({
      sessionId,
      sessionKey,
      sessionFile,
      sessionTarget,
      runtimeSettings,
      runtimeContext,
      tokenBudget,
      agentId: sessionTarget.agentId,
      force: true,
      compactionTarget: "threshold",
      customInstructions,
      abortSignal: signal,
    })
    .catch((error: unknown): CompactResult => ({ ok: false, compacted: false, reason: messageOf(error) }));
  if (primary.ok && primary.compacted) await params.runMaintenance({ ...params, reason: "compaction" });
  await assemble(job, { history: await store.mirror.messages(), tools });

  if (harness.id !== "codex") return primary;
  const { ok, compacted, reason, threadId } = await native();
  if (compacted) params.log("codex native compaction completed alongside context-engine compaction");
  const own = primary.result?.details;
  const details = {
    ...(isRecord(own) ? own : { engine: own }),
    codexNativeCompaction: { ok, compacted, reason, threadId },
  };
  return { ...primary, result: { tokensBefore: 0, ...primary.result, details } };
}
