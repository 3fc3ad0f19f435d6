import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { requireCapabilities } from "../../domain/engine/capabilities.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { Mirror } from "../store/mirror.ts";
import type { TurnContext } from "../turn/context.ts";
import type { Session } from "./session.ts";

const MODES = ["isolated", "fork"] as const;
/** Why it ended, or that it never started. */
const ENDINGS = ["completed", "deleted", "swept", "released", "failed"] as const;

export const SUBAGENT_METHODS = ["prepareSubagentSpawn", "onSubagentEnded"] as const;

function parse(args: string): { contextMode: (typeof MODES)[number]; ending: (typeof ENDINGS)[number] } {
  const words = args.toLowerCase().split(/\s+/).filter(Boolean);
  const contextMode = MODES.find((mode) => words.includes(mode));
  const ending = ENDINGS.find((each) => words.includes(each));
  if (words.length > [contextMode, ending].filter(Boolean).length)
    throw new InputError(`/subagent takes ${MODES.join(" or ")}, and one of ${ENDINGS.join(", ")}`);
  return { contextMode: contextMode ?? "isolated", ending: ending ?? "completed" };
}

/** `/subagent`: the calls that an engine gets when a sub-agent is spawned and ends. The sub-agent takes no turn. */
export async function playSubagent({ runner }: Session, args: string, signal: AbortSignal): Promise<string> {
  const wanted = parse(args);
  return runner.withEngine(signal, {}, (job) => spawnAndEnd(job, runner.codex.capabilities, wanted));
}

async function spawnAndEnd(
  { store, engine, engineHost, step, signal }: TurnContext,
  capabilities: string[],
  { contextMode, ending }: ReturnType<typeof parse>,
): Promise<string> {
  if (!SUBAGENT_METHODS.some((method) => method in engine))
    return `The engine ${engine.info.id} has neither ${SUBAGENT_METHODS.join(" nor ")}.`;
  requireCapabilities(engine.info, "subagent-spawn", capabilities);

  const { agentId, sessionId, sessionKey } = engineHost.target;
  const childSessionId = randomUUID();
  const childSessionKey = `agent:${agentId}:subagent:${childSessionId}`;
  const child = new Mirror(join(store.dir, `subagent-${childSessionId}.jsonl`), childSessionId, store.workspace);
  await child.appendMessages(contextMode === "fork" ? await store.mirror.messages() : []);
  await using _readable = engineHost.lendTranscript(child);
  const { sessionFile: parentSessionFile } = engineHost.paramsFor(engine);

  // A failure is recorded in its step, where the findings see it.
  try {
    const preparation = await engine.prepareSubagentSpawn?.({
      parentSessionKey: sessionKey,
      childSessionKey,
      contextMode,
      parentSessionId: sessionId,
      parentSessionFile,
      childSessionId,
      childSessionFile: parentSessionFile === sessionKey ? childSessionKey : child.file,
    });
    if (ending !== "failed") {
      await engine.onSubagentEnded?.({ childSessionKey, reason: ending });
      return `A sub-agent was spawned (${contextMode}) and has ended (${ending}).`;
    }
    if (!preparation?.rollback) return "The spawn failed, and the engine had nothing to roll back.";
    await step("rollback", { childSessionKey }, async () => preparation.rollback());
    return "The spawn failed, and the engine's preparation was rolled back.";
  } catch (error) {
    signal.throwIfAborted();
    return `The engine's call failed: ${messageOf(error)}`;
  }
}
