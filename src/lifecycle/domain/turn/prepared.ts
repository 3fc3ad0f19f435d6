import type { Projection } from "../projection/plan.ts";
import type { ToolSpec } from "./tools.ts";

export interface InstructionPart {
  source:
    | "runtime"
    | "delivery"
    | "profile"
    | "skills"
    | "memory"
    | "heartbeat"
    | "engine"
    | "hook-prepend"
    | "hook-replace"
    | "hook-append";
  text: string;
}

/** A turn as it stands after projection and `before_prompt_build`. */
export interface PreparedTurn {
  projection: Projection;
  promptText: string;
  instructions: InstructionPart[];
  tools: ToolSpec[];
}

export interface OpenedThread {
  /** `unusable`: the bound thread cannot serve after all, and the turn must be projected again for a new one. */
  action: "started" | "resumed" | "continued" | "unusable" | "none";
  threadId?: string;
  reason?: string;
  codexVersion?: string;
}
