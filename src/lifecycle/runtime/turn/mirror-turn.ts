import type { TranscriptAnchor, TurnAnchors } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { ContextEntry } from "../../formats/openclaw/entries.ts";
import { messageOf } from "../../support/errors.ts";
import type { TurnOutcome } from "../harness/harness.ts";
import { providerOf } from "../harness/model-access.ts";
import type { Job } from "./job.ts";

const NO_USAGE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
const NO_COST = NO_USAGE;

export interface MirroredTurn {
  messagesSnapshot: AgentMessage[];
  prePromptMessageCount: number;
  anchors?: TurnAnchors;
}

/** Appends a turn to the mirror. If that fails, the engine is still given the turn, from memory. */
export async function mirrorTurn(
  job: Job,
  { history, userMessage, outcome }: { history: AgentMessage[]; userMessage: AgentMessage; outcome: TurnOutcome },
): Promise<MirroredTurn> {
  const { mirror } = job.store;
  const messages = [userMessage, ...transcriptOf(job.store.setup, outcome)];
  try {
    await job.step("mirror", { messages }, async () => {
      await mirror.appendMessages(messages);
      return { messageCount: messages.length };
    });
    const context = await mirror.context();
    const prePromptMessageCount = context.length - messages.length;
    const anchors = anchorsOf(job, context, prePromptMessageCount);
    return { messagesSnapshot: context.map(({ message }) => message), prePromptMessageCount, anchors };
  } catch (error) {
    job.engineHost.paramsFor(job.engine).warn(`the transcript mirror failed: ${messageOf(error)}`);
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
    const origin = { api: "openai-responses", provider: providerOf(setup), model: setup.model };
    return {
      stopReason: "aborted",
      ...message,
      ...origin,
      usage: { ...counts, totalTokens, cost: NO_COST },
      timestamp,
    };
  });
}

function anchorsOf({ engineHost }: Job, context: ContextEntry[], first: number): TurnAnchors | undefined {
  const anchorAt = (position: number): TranscriptAnchor | undefined => {
    const entry = context[position]?.entry;
    const place = { rawSeq: position + 1, activeMessagePosition: position, generation: "1" };
    return entry && { ...engineHost.target, ...place, entryId: entry.id, effectiveParentId: entry.parentId };
  };
  const [admission, terminal] = [anchorAt(first), anchorAt(context.length - 1)];
  if (!admission || !terminal) return undefined;
  return {
    admission: { ...admission, role: "user", logicalTurnId: `${admission.sessionId}:${admission.entryId}` },
    terminal,
  };
}
