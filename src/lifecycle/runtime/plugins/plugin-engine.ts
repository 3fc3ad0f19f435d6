import type {
  AssembleParams,
  CompactParams,
  ContextEngine,
  SubagentSpawnParams,
} from "../../domain/engine/contract.ts";
import type { EngineMethod } from "../../domain/engine/methods.ts";
import type { Plugin } from "./plugin.ts";

const SLOW_METHODS: EngineMethod[] = ["compact", "maintain"];

/** An engine that lives in a plugin's process, behind the same interface as a built-in one. */
export async function pluginEngine(plugin: Plugin, engineId: string): Promise<ContextEngine> {
  const { info, methods } = await plugin.call("describeEngine", { engineId });

  function call(method: EngineMethod, given: Partial<AssembleParams & CompactParams>): Promise<unknown> {
    const { availableTools, abortSignal, ...rest } = given;
    const params = { ...rest, availableTools: availableTools && [...availableTools] };
    const extras = {
      rewrite: Boolean(given.runtimeContext?.rewriteTranscriptEntries),
      abortSignal: Boolean(abortSignal),
    };
    return plugin.call("callEngine", { engineId, method, params, extras }, SLOW_METHODS.includes(method));
  }
  /** A function cannot cross, so the plugin's process keeps the `rollback`, and says that there is one. */
  async function prepareSubagentSpawn(params: SubagentSpawnParams): Promise<unknown> {
    const { childSessionKey } = params;
    const canRollBack = await call("prepareSubagentSpawn", params as object);
    return canRollBack ? { rollback: () => plugin.call("rollBackSpawn", { childSessionKey }) } : undefined;
  }
  const calls = methods.map(
    (method) =>
      [
        method,
        method === "prepareSubagentSpawn" ? prepareSubagentSpawn : (params: object) => call(method, params),
      ] as const,
  );
  return { info, ...Object.fromEntries(calls) } as unknown as ContextEngine;
}
