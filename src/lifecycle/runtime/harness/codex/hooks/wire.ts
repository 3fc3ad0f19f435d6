/** Only Codex's own process has this variable, so only the hook commands that it starts can use the relay. */
export const TOKEN_VARIABLE = "TURNSCOPE_RELAY_TOKEN";

/** What Codex gives a hook command on its standard input. */
export interface HookPayload {
  hook_event_name: string;
  /** The thread's id. */
  session_id: string;
  tool_name?: string;
  tool_input?: unknown;
  tool_use_id?: string;
  tool_response?: unknown;
  last_assistant_message?: string | null;
  openclaw_approval_mode?: string;
}

export function denial(reason: string): object {
  return {
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reason },
  };
}
