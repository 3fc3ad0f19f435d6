import { wordsIn } from "../../domain/turn/origin.ts";
import { inTranscript, type ViewLink } from "../../domain/views/link.ts";
import { head } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import type { Conversation, Turn } from "../conversation/conversation.ts";
import { resetsIn } from "../conversation/resets.ts";
import { atStep } from "./links.ts";
import { outlinesOf } from "./outlines.ts";
export const MIN_FAILURES = 3;
const MAX_ERROR_CHARS = 200;
/** OpenClaw writes these replies itself, whatever the state of the model. */
const NOT_MODELS = ["gateway-injected", "delivery-mirror"];
/** A person who tries again is slower, or writes little. */
const RETRY = { withinMs: 120_000, leastBytes: 80 };

/** `unknown` is a turn that was stopped, is still running or never asked the model. */
export const fateOf = derived((turn: Turn): "answered" | "failed" | "unknown" => {
  const status = turn.root.output?.status;
  if (status === "failed") return status;
  const replies = outlinesOf(turn).filter(({ role, kind }) => role !== "user" && kind === "conversation");
  if (status !== "completed" || replies.length === 0 || NOT_MODELS.includes(turn.root.input.setup.model))
    return "unknown";
  return replies.every(({ role, isEmpty }) => role === "assistant" && isEmpty) ? "failed" : "answered";
});

/** The failures that lead up to the turn `last` with no answer among them, in order. */
export function failuresUpTo(last: Turn | undefined): Turn[] {
  const failures: Turn[] = [];
  for (let turn = last; turn; turn = turn.turnBefore) {
    const fate = fateOf(turn);
    if (fate === "failed") failures.push(turn);
    // A tool's result shows that a request of this turn was still answered.
    if (fate === "answered" || outlinesOf(turn).some(({ role }) => role === "toolResult")) break;
  }
  return failures.toReversed();
}

export const briefly = (error: string | undefined): string => head(error ?? "", MAX_ERROR_CHARS).replace(/\s+/g, " ");

/** Whether a turn is the gateway's own retry of the one before, with the prompt stored anew. */
export const isRetry = derived((turn: Turn): boolean => {
  const { turnBefore: before, root } = turn;
  if (!before || fateOf(before) !== "failed" || root.startedAt - (before.root.endedAt ?? 0) > RETRY.withinMs)
    return false;
  const [now, then] = [turn, before].map((each) => outlinesOf(each)[0]);
  const isMechanical = (now?.sentAt && now.sentAt === then?.sentAt) || (now?.bytes ?? 0) >= RETRY.leastBytes;
  return Boolean(isMechanical) && wordsIn(root.input.prompt) === wordsIn(before.root.input.prompt);
});

export interface Refusal {
  model: string;
  error: string;
}

/** Each request of a turn that failed, also where a later one was answered. */
export const refusalsIn = derived((turn: Turn): Refusal[] => {
  const { output } = turn.root;
  const stored: Refusal[] = [];
  outlinesOf(turn).forEach(({ role, isEmpty, isAbandoned, hasFailed }, row) => {
    const reply = role === "assistant" && (hasFailed ?? (isEmpty || isAbandoned)) ? turn.said[row] : undefined;
    if (reply?.stopReason !== "error") return;
    stored.push({
      model: String(reply.model),
      error: typeof reply.errorMessage === "string" ? reply.errorMessage : "",
    });
  });
  if (stored.length > 0 || output?.status !== "failed") return stored;
  return [{ model: turn.root.input.setup.model, error: output.error ?? "" }];
});

export const placeOfFailure = (turn: Turn): ViewLink =>
  outlinesOf(turn).length > 0 ? inTranscript(turn.id, -1) : atStep(turn.root);

/** The turns after which the session was reset, unless it failed again at once. */
export const curingResetsIn = (conversation: Conversation): number[] =>
  resetsIn(conversation).flatMap(({ turn }) => {
    const next = conversation.turn(turn + 1);
    return next && fateOf(next) === "failed" ? [] : turn;
  });
