import { withoutUndefined } from "../../support/values.ts";
import type { RuntimeContext, RuntimeSettings } from "./contract.ts";

// What OpenClaw gives an engine depends on which of its parts makes the call.

/** `run` is a turn up to its model call, and `loop` the built-in runtime's own calls of `assemble`. */
export type Caller = "run" | "loop" | "commit" | "after-commit" | "compaction";

type Field = keyof RuntimeContext;
const SESSION: Field[] = ["provider", "model", "agentHarnessId", "sessionKey", "sessionTarget", "tokenBudget", "llm"];
const FOLDERS: Field[] = ["workspaceDir", "agentDir"];
const COMMIT: Field[] = ["provider", "modelId", "modelContextWindow", "tokenBudget"];

const CONTEXT_FIELDS: Record<Caller, Field[] | undefined> = {
  run: [...SESSION, ...FOLDERS, "cwd", "transcriptStorage"],
  loop: undefined,
  commit: COMMIT,
  "after-commit": [...COMMIT, "llm", "sessionTarget"],
  compaction: [...SESSION, ...FOLDERS, "sessionId", "agentId", "contextTokenBudget"],
};

export function narrowedContext(caller: Caller, whole: RuntimeContext): RuntimeContext | undefined {
  const fields = CONTEXT_FIELDS[caller];
  return fields && withoutUndefined(Object.fromEntries(fields.map((field) => [field, whole[field]])));
}

export function narrowedSettings(caller: Caller, whole: RuntimeSettings): RuntimeSettings | undefined {
  if (caller === "commit" || caller === "after-commit") return undefined;
  return {
    ...whole,
    runtime: { ...whole.runtime, harnessId: null, runtimeId: null },
    ...(caller === "run" && { limits: { promptTokenBudget: null, maxOutputTokens: null } }),
    ...(caller === "compaction" && { executionHost: { ...whole.executionHost, id: "openclaw-embedded" } }),
  };
}
