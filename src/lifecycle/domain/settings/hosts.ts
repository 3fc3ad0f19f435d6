import type { HostId } from "./choices.ts";

/** One way in which the hosts differ for each field. Whatever is not here, they do alike. */
export interface HostPolicy {
  /** Whether `llm.complete` refuses a `model` unless `plugins.entries.ID.llm.allowModelOverride` is set. */
  modelOverrideNeedsPermission: boolean;
  /** Whether `llm.complete` throws when the model fails, or returns no text and `stopReason: "error"`. */
  failedCompletionThrows: boolean;
}

/** `spec` is the lifecycle as specified. `openclaw` is what OpenClaw was measured to do. */
export const HOST_POLICIES: Record<HostId, HostPolicy> = {
  spec: {
    modelOverrideNeedsPermission: false,
    failedCompletionThrows: true,
  },
  openclaw: {
    modelOverrideNeedsPermission: true,
    failedCompletionThrows: false,
  },
};
