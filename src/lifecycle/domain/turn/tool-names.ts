/** The names of our own tools. */
export const TOOLS = {
  message: "message",
  heartbeat: "heartbeat_respond",
  memorySearch: "memory_search",
  memoryGet: "memory_get",
  yield: "sessions_yield",
  read: "read",
};
export const HOST_TOOL_NAMES: ReadonlySet<string> = new Set(Object.values(TOOLS));
export const MEMORY_TOOLS = [TOOLS.memorySearch, TOOLS.memoryGet];
