export const MEMORY_TOOLS = ["memory_search", "memory_get"];
export const YIELD_TOOL = "sessions_yield";
