import { isSummary, type AgentMessage } from "../../domain/engine/messages.ts";
import { keyOf } from "../context/messages.ts";
import { echoedPromptAt } from "../findings/echoed-prompt.ts";
import { atMessage } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { describeMessage } from "../findings/wording.ts";

export const historyReordered: Rule = {
  id: "history-reordered",
  version: 1,
  needs: ["assembly"],
  scope: "turn",
  check(evidence) {
    const { turn, assembly, assembled, transcript } = evidence;
    if (!assembly || assembled === transcript) return undefined;
    const [{ history }, { messages }, { settled }] = [turn, assembly, evidence];
    // Only what was said once has a place. An engine may move a result up to its call, and put a summary anywhere.
    const hasPlace = (message: AgentMessage): boolean =>
      transcript.count(keyOf(message)) === 1 &&
      assembled.count(keyOf(message)) === 1 &&
      message.role !== "toolResult" &&
      !isSummary(message);

    // From the newest back, each must be further back in the transcript too.
    let [place, next] = [history.length - 1, messages.length];
    for (let index = messages.length - 1; index >= 0 && next >= settled; index -= 1) {
      const message = messages[index] as AgentMessage;
      if (!hasPlace(message) || (next === messages.length && index === echoedPromptAt(evidence))) continue;
      while (place >= 0 && keyOf(history[place] as AgentMessage) !== keyOf(message)) place -= 1;
      if (place < 0) {
        return {
          severity: "error",
          blame: "engine",
          message: `Message ${index + 1} of the assembly, ${describeMessage(message)}, comes before ${describeMessage(messages[next])}, but was said after it.`,
          fix: "Keep messages in the order of the transcript. Sort by their sequence rather than by time or relevance, and quote what you recall inside one message.",
          place: atMessage(turn, "inAssembly", index),
        };
      }
      next = index;
    }
    return undefined;
  },
};
