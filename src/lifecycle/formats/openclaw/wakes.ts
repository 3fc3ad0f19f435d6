import { textOf, toolCallsOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { isRecord } from "../../support/values.ts";

// OpenClaw wakes an agent for a heartbeat or an event. If that has nothing to say, the turn is left out of later histories.

/** What a message would mean in such a turn. */
export type WakeRole = "prompt" | "acknowledges" | "notifies";

const PROMPT = /^\s*\[OpenClaw (?:heartbeat poll|exec completion|cron wake|session event)\](?:\n|\s*$)/;
const ACKNOWLEDGEMENT = /^[\s*`_]*(?:HEARTBEAT_OK|NO_REPLY[\s*`_]*$)|HEARTBEAT_OK\W{0,4}\s*$/;
/** OpenClaw's default for what may stand beside the word, and the word itself. */
const MAX_ACKNOWLEDGEMENT_CHARS = 300 + "HEARTBEAT_OK".length;

export function wakeRoleOf(message: AgentMessage): WakeRole | undefined {
  if (message.role === "user") return PROMPT.test(textOf(message)) ? "prompt" : undefined;
  if (message.role !== "assistant") return undefined;
  const calls = toolCallsOf(message);
  if (calls.length === 0) {
    // An index has texts as undecoded bytes, and a character takes up to four.
    const bytes = textOf(message);
    if (bytes.length > 4 * MAX_ACKNOWLEDGEMENT_CHARS) return undefined;
    const text = Buffer.from(bytes, "latin1").toString().trim();
    return text === "" || (text.length <= MAX_ACKNOWLEDGEMENT_CHARS && ACKNOWLEDGEMENT.test(text))
      ? "acknowledges"
      : undefined;
  }
  const answer = calls.find(({ name }) => name === "heartbeat_respond");
  return (
    answer && (isRecord(answer.arguments) && String(answer.arguments.notify) === "true" ? "notifies" : "acknowledges")
  );
}

/** Of a wake's messages, as OpenClaw's `filterHeartbeatTranscriptArtifacts` judges them. */
export function isSilent(messages: { role: string; calls?: string[]; wake?: WakeRole }[]): boolean {
  if (messages.some(({ wake }) => wake === "notifies")) return false;
  const speaks = messages.some(({ role, calls }) => role === "assistant" && !calls);
  return !speaks || messages.some(({ wake }) => wake === "acknowledges");
}
