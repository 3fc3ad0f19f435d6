import type { TranscriptAnchor, TurnAnchors, VisibleEntry } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import { apiOf } from "../../domain/settings/selection.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { TurnOutcome } from "../../domain/turn/outcome.ts";
import { messageOf } from "../../support/errors.ts";
import { providerOf } from "../harness/model-access.ts";
import type { TurnContext } from "./context.ts";

const NO_USAGE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
const NO_COST = NO_USAGE;

export interface MirroredTurn {
  messagesSnapshot: AgentMessage[];
  prePromptMessageCount: number;
  anchors?: TurnAnchors;
}

/** Appends a turn to the mirror. If that fails, the engine is still given the turn, from memory. */
export async function mirrorTurn(
  context: TurnContext,
  { history, userMessage, outcome }: { history: AgentMessage[]; userMessage: AgentMessage; outcome: TurnOutcome },
): Promise<MirroredTurn> {
  const { mirror } = context.store;
  const messages = [userMessage, ...transcriptOf(context.store.setup, outcome)];
  try {
    await context.step("mirror", { messages }, async () => {
      await mirror.appendMessages(messages);
      return { messageCount: messages.length };
    });
    const entries = await context.engineHost.readTranscript({});
    const written = entries.slice(-messages.length).map(({ message }) => message);
    const earlier = context.store.policy.keepsCommands
      ? history
      : entries.slice(0, -messages.length).map(({ message }) => message);
    const anchors = anchorsOf(context, entries, entries.length - messages.length);
    return { messagesSnapshot: [...earlier, ...written], prePromptMessageCount: earlier.length, anchors };
  } catch (error) {
    context.engineHost.paramsFor(context.engine).warn(`the transcript mirror failed: ${messageOf(error)}`);
    return { messagesSnapshot: [...history, ...messages], prePromptMessageCount: history.length };
  }
}

/** Gives a runtime's messages the fields that OpenClaw's have. A turn that did not complete ends in one that says so. */
export function transcriptOf(setup: Setup, outcome: TurnOutcome): AgentMessage[] {
  if (outcome.replayed) return outcome.messages;
  const { status, error, lastCallUsage } = outcome;
  const ending = {
    role: "assistant",
    content: [],
    stopReason: status === "failed" ? "error" : "aborted",
    errorMessage: error,
  };
  const messages: AgentMessage[] = status === "completed" ? outcome.messages : [...outcome.messages, ending];

  return messages.map((message) => {
    const timestamp = message.timestamp ?? Date.now();
    if (message.role !== "assistant") return { ...message, timestamp };
    const { total: totalTokens, ...counts } = (message === messages.at(-1) && lastCallUsage) || NO_USAGE;
    const origin = { api: apiOf(setup), provider: providerOf(setup), model: setup.model };
    return {
      stopReason: "aborted",
      ...message,
      ...origin,
      usage: { ...counts, totalTokens, cost: NO_COST },
      timestamp,
    };
  });
}

function anchorsOf({ engineHost }: TurnContext, entries: VisibleEntry[], first: number): TurnAnchors | undefined {
  const anchorAt = (position: number): TranscriptAnchor | undefined => {
    const entry = entries[position];
    const place = { rawSeq: position + 1, activeMessagePosition: position, generation: "1" };
    return entry && { ...engineHost.target, ...place, entryId: entry.entryId, effectiveParentId: entry.parentId };
  };
  const [admission, terminal] = [anchorAt(first), anchorAt(entries.length - 1)];
  if (!admission || !terminal) return undefined;
  return {
    admission: { ...admission, role: "user", logicalTurnId: `${admission.sessionId}:${admission.entryId}` },
    terminal,
  };
}
