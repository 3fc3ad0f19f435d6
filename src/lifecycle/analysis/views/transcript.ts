import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Conversation } from "../conversation/conversation.ts";

/** A mirror's messages when it was last read, with those that were then written to it. Undefined if it never was. */
export function recordedTranscript(
  conversation: Conversation,
  { fileName, resets }: { fileName: string; resets?: number },
): AgentMessage[] | undefined {
  const reading = conversation.steps("read-mirror").findLast(({ endedAt, error }) => endedAt && !error);
  if (!reading?.input.sessionFile.endsWith(fileName) || reading.input.resets !== resets) return undefined;
  const written = (conversation.entry(reading.rootId)?.steps("mirror") ?? [])
    .filter((span) => span.id > reading.id && span.output)
    .flatMap((span) => span.input.messages);
  return [...(reading.output?.messages ?? []), ...written];
}
