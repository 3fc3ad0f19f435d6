// The messages of a transcript, as an engine is given them.

export const user = (content) => ({ role: "user", content });
export const assistant = (text: string) => ({ role: "assistant", content: [{ type: "text", text }] });
export const summary = (text: string) => ({ role: "compactionSummary", summary: text });
export const call = (id: string) => ({
  role: "assistant",
  content: [{ type: "toolCall", id, name: "read", arguments: {} }],
});
export const result = (toolCallId: string, text: string, isError = false) => ({
  role: "toolResult",
  toolCallId,
  toolName: "read",
  content: [{ type: "text", text }],
  isError,
});

/** About as many tokens. */
export const words = (count: number) => "word ".repeat(count).trim();

export const TOOL_TURN = [user("Read it"), call("call_1"), result("call_1", "the real text"), assistant("It is read.")];
export const STOPPED_TURN = [user("Read the other"), call("call_2"), assistant("")];
