import type { ContextEngine, ContextEngineInfo, HostOperation } from "./contract.ts";

export const DURABLE_TRANSCRIPT = {
  currentTurnFence: "before-current-turn-entry-v1",
  turnAdvancementIdempotency: "atomic-idempotent-v1",
} as const;

/** Whether the engine follows the newer contract, in which `commitTurn` replaces the `afterTurn` chain. */
export function commitsTurns(engine: ContextEngine): boolean {
  const semantics = engine.info.transcriptSemantics;
  return (
    engine.commitTurn !== undefined &&
    semantics?.currentTurnFence === DURABLE_TRANSCRIPT.currentTurnFence &&
    semantics.turnAdvancementIdempotency === DURABLE_TRANSCRIPT.turnAdvancementIdempotency
  );
}

const OPTIONAL_HOST_PARAMS = ["sessionKey", "prompt", "runtimeSettings", "sessionTarget", "runtimeContext"];

export function acceptedParams<Params extends object>(info: ContextEngineInfo, method: string, params: Params): Params {
  const accepted = info.acceptedHostParams;
  if (!accepted) return params;
  const optional = method === "maintain" ? [...OPTIONAL_HOST_PARAMS, "abortSignal"] : OPTIONAL_HOST_PARAMS;
  const kept = Object.entries(params).filter(([name]) => !optional.includes(name) || accepted.includes(name));
  return Object.fromEntries(kept) as Params;
}

export const COMMON_CAPABILITIES = [
  "bootstrap",
  "assemble-before-prompt",
  "after-turn",
  "maintain",
  "compact",
  "runtime-llm-complete",
];

export function requireCapabilities(info: ContextEngineInfo, operation: HostOperation, offered: string[]): void {
  const requirement = info.hostRequirements?.[operation];
  const missing = requirement?.requiredCapabilities.filter((capability) => !offered.includes(capability)) ?? [];
  if (missing.length === 0) return;
  const cause = `The engine ${info.id} needs ${missing.join(", ")} for ${operation}, which this runtime does not offer.`;
  throw new Error([cause, requirement?.unsupportedMessage].filter(Boolean).join(" "));
}
