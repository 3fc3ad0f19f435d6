import { MEGABYTE } from "../../support/bytes.ts";

// Nothing here needs Node, so that the window can list these too.
export const RUNTIMES = ["auto", "codex", "openclaw"] as const;
export const HOSTS = ["spec", "openclaw"] as const;
export type HostId = (typeof HOSTS)[number];
export const HOST_CHOICES = ["auto", ...HOSTS] as const;
export const COMPACTION_POLICIES = ["engine-first", "native-only"] as const;
export const MODEL_SOURCES = ["offline", "offline-hosted", "endpoint", "sign-in"] as const;
export const isOffline = (source: (typeof MODEL_SOURCES)[number]): boolean => source.startsWith("offline");
export const SANDBOXES = ["read-only", "workspace-write"] as const;
export const APPROVAL_POLICIES = ["on-request", "untrusted", "never"] as const;
export const APPROVAL_REVIEWERS = ["user", "auto_review", "guardian_subagent"] as const;
export const VISIBLE_REPLIES = ["automatic", "message_tool"] as const;
export const QUEUE_MODES = ["steer", "followup", "collect"] as const;
export type QueueMode = (typeof QUEUE_MODES)[number];
export const RELAY_EVENTS = ["pre_tool_use", "post_tool_use", "permission_request", "before_agent_finalize"] as const;
export type RelayEvent = (typeof RELAY_EVENTS)[number];
export const HOOK_APPROVAL_MODES = ["ask", "report"] as const;
export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;
export const IMAGE_LIMITS = { bytes: 20 * MEGABYTE, perMessage: 16, bytesPerMessage: 64 * MEGABYTE };

/** The steps after which the debugger can hold a turn or a compaction, in the order in which they run. */
export const PAUSABLE_STEPS = [
  "read-mirror",
  "bootstrap",
  "maintain",
  "tools",
  "assemble",
  "project",
  "before_prompt_build",
  "thread",
  "model-turn",
  "mirror",
  "commitTurn",
  "afterTurn",
  "ingestBatch",
  "ingest",
  "compact",
  "native-compaction",
  "prepareSubagentSpawn",
  "rollback",
  "onSubagentEnded",
] as const;
export type PausableStep = (typeof PAUSABLE_STEPS)[number];
export type Breakpoint = PausableStep | "error";
