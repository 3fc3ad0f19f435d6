import type { ModelRequest } from "../../domain/requests/responses.ts";
import type { Step } from "../../domain/source.ts";
import { diffTexts, type Diff } from "../../support/diff.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { bodyOf } from "../conversation/steps.ts";
import { prefixOf, type Prefix } from "../requests/prefix.ts";
import { segmentsOf, type Segment } from "../requests/segments.ts";

export interface RequestChange extends Prefix {
  /** The turn of the request before. */
  previousTurn: number | null;
  diff: Diff;
}

/** The tools are laid out over lines, so that the diff shows which one changed. */
function textOf(request: ModelRequest): string {
  const readable = ({ role, text }: Segment): string =>
    `[${role}]\n${role === "tools" ? JSON.stringify(JSON.parse(text), undefined, 1) : text}`;
  return segmentsOf(request).map(readable).join("\n");
}

/** A request against the last one before it with the same purpose. Undefined when there is none to compare with. */
export function requestChange(conversation: Conversation, { spanId }: { spanId: number }): RequestChange | undefined {
  const span = conversation.find(spanId, "request")?.step;
  const body = bodyOf(span);
  if (!span || !body) return undefined;
  const senderOf = (request: Step<"request">): string => {
    const { purpose, agentThreadId } = request.input;
    return agentThreadId ?? purpose;
  };
  const earlier = conversation
    .steps("request")
    .findLast((each) => each.id < spanId && senderOf(each) === senderOf(span));
  const oldBody = bodyOf(earlier);
  const prefix = earlier && prefixOf(conversation, earlier, span);
  if (!oldBody || !prefix) return undefined;
  return { ...prefix, previousTurn: earlier.turn, diff: diffTexts(textOf(oldBody), textOf(body)) };
}
