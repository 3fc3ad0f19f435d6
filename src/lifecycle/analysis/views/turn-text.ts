import { fullTextOf } from "../../domain/engine/messages.ts";
import { itemRole, itemText } from "../../domain/requests/items.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { bodyOf } from "../conversation/steps.ts";

/** A turn's request or assembly as text to diff. Undefined when the turn has none. */
export function turnText(
  conversation: Conversation,
  { turn, of }: { turn: number; of: "request" | "assembly" },
): string | undefined {
  const entry = conversation.turn(turn);
  if (!entry) return undefined;
  if (of === "request") {
    const request = bodyOf(entry.requests.at(-1));
    const items = request?.input.map((item) => `[${itemRole(item)}]\n${itemText(item)}`);
    return (
      items && [...(request?.instructions ? [`[instructions]\n${request.instructions}`] : []), ...items].join("\n")
    );
  }
  const span = entry.last("assemble");
  const assembly = span?.output;
  if (!assembly) return span?.error ? `[assemble failed]\n${span.error.message}` : undefined;
  const { systemPromptAddition, contextProjection } = assembly;
  return [
    ...(systemPromptAddition ? [`[systemPromptAddition]\n${systemPromptAddition}`] : []),
    ...(contextProjection ? [`[contextProjection]\n${contextProjection.mode}`] : []),
    ...assembly.messages.map((message) => `[${message.role}]\n${fullTextOf(message)}`),
  ].join("\n");
}
