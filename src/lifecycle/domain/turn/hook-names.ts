/** These see the conversation. OpenClaw withholds them from a plugin that lacks `hooks.allowConversationAccess`. */
export const CONVERSATION_HOOKS = [
  "before_prompt_build",
  "llm_input",
  "llm_output",
  "before_agent_finalize",
  "agent_end",
];

export const FIRED_HOOKS = [
  ...CONVERSATION_HOOKS,
  "before_tool_call",
  "after_tool_call",
  "tool_result_persist",
  "before_compaction",
  "after_compaction",
  "before_reset",
  "session_start",
  "session_end",
  "gateway_start",
  "gateway_stop",
];
