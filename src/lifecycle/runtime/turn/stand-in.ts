import { commitsTurns } from "../../domain/engine/capabilities.ts";
import type { CommitTurnParams, ContextEngine } from "../../domain/engine/contract.ts";
import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import type { StandIn } from "../../domain/spans.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { withoutUndefined } from "../../support/values.ts";
import { Outbox } from "../store/outbox.ts";
import type { TurnContext } from "./context.ts";
import { steppedEngine } from "./stepped-engine.ts";

export function noteEngine(recorder: Recorder, engine: ContextEngine, standIn?: StandIn): void {
  const methods = ENGINE_METHODS.filter((method) => method in engine);
  recorder.begin("engine", { standIn }).end({ info: engine.info, methods });
}

export function withLegacy(context: TurnContext, cause: StandIn["cause"]): TurnContext {
  const legacy = context.plugins.legacyEngine();
  noteEngine(context.recorder, legacy, { engineId: context.engine.info.id, cause });
  return { ...context, engine: steppedEngine(legacy, context.step), unsteppedEngine: legacy };
}

/** Decides whether the engine runs this turn. Where the host insists on commits, one that failed is offered first. */
export async function admitEngine(context: TurnContext): Promise<TurnContext> {
  const { engine, store } = context;
  if (!store.policy.requiresCommits) return context;
  if (!commitsTurns(engine)) return withLegacy(context, "unmarked");

  const outbox = new Outbox(store.enginesDir, engine.info.id);
  async function commitTurn(given: CommitTurnParams): ReturnType<Required<ContextEngine>["commitTurn"]> {
    const commit = withoutUndefined({ ...given, sessionFile: undefined, isHeartbeat: given.isHeartbeat === true });
    try {
      const result = await engine.commitTurn?.(commit);
      if (result?.status === "committed" || result?.status === "duplicate") return result;
      throw new Error("it answered neither committed nor duplicate");
    } catch (error) {
      await outbox.keep(commit);
      throw error;
    }
  }

  const pending = outbox.commit;
  if (pending) {
    if (!(await commitTurn(pending).catch(() => undefined))) return withLegacy(context, "uncommitted");
    await outbox.clear();
  }
  return { ...context, engine: { ...engine, commitTurn } };
}
