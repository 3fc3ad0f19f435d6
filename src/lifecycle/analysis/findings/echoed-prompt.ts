import { isSummary, type AgentMessage } from "../../domain/engine/messages.ts";
import { wordsOf } from "../context/messages.ts";
import type { TurnEvidence } from "./evidence.ts";

/** Where the assembly ends in the current prompt, bare or with a time stamp, a sender or metadata around it. */
export function echoedPromptAt({ turn: { history }, assembly, input: { prompt } }: TurnEvidence): number | undefined {
  const messages = assembly?.messages ?? [];
  const typed = prompt.trim();
  const isPrompt = (message: AgentMessage): boolean => {
    if (message.role !== "user" || isSummary(message)) return false;
    const text = wordsOf(message).trim();
    const start = text.lastIndexOf(typed);
    const [before, after] = [text.slice(0, start), text.slice(start + typed.length)];
    return start >= 0 && /(?:^|[\n\]>:] ?)$/.test(before.slice(-2)) && /^(?:$| ?[\n<[])/.test(after);
  };
  const index = messages.findLastIndex((message) => message.role === "assistant" || isPrompt(message));
  if (messages[index]?.role !== "user") return undefined;
  // A turn that failed and is being retried leaves the same words at the end of the history.
  const lastAsked = history.findLast(({ role }) => role === "user");
  const isRetry = lastAsked !== undefined && isPrompt(lastAsked);
  return isRetry && messages.filter(isPrompt).length <= history.filter(isPrompt).length ? undefined : index;
}
