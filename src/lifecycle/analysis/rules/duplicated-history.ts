import type { AgentMessage } from "../../domain/engine/messages.ts";
import { plural } from "../../support/basics.ts";
import { keyOf, tally, wordsOf } from "../context/messages.ts";
import { echoedPromptAt } from "../findings/echoed-prompt.ts";
import { atMessage } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { describeMessage, listed } from "../findings/wording.ts";

export const duplicatedHistory: Rule = {
  id: "duplicated-history",
  version: 1,
  needs: ["assembly"],
  scope: "turn",
  check(evidence) {
    const { turn, assembly, assembled, transcript } = evidence;
    const [{ history }, messages] = [turn, assembly?.messages ?? []];
    // Behind a summary, the transcript may have had the same words at another time.
    const summarized = transcript.hasSummary;
    const isSuspect = (key: string): boolean =>
      summarized || assembled.count(key) > (transcript.count(key) || Infinity);
    if (assembled === transcript || !assembled.repeated.values().some(isSuspect)) return undefined;

    const identity = (message: AgentMessage): string => (summarized ? `${message.timestamp} ` : "") + keyOf(message);
    const echo = echoedPromptAt(evidence);
    const said = tally(history.map(identity));
    const sent = tally(messages.map(identity).filter((_identity, index) => index !== echo));
    const isDoubled = (message: AgentMessage): boolean =>
      (sent.get(identity(message)) ?? 0) > (said.get(identity(message)) ?? Infinity) && wordsOf(message).trim() !== "";
    const doubled = [...new Map(messages.filter(isDoubled).map((message) => [identity(message), message])).values()];
    const [first] = doubled;
    if (!first) return undefined;
    const times = (message: AgentMessage): string =>
      `${plural(sent.get(identity(message)) ?? 0, "time")} for ${said.get(identity(message))} in the transcript`;
    return {
      severity: "error",
      blame: "engine",
      message: `The assembly repeats ${plural(doubled.length, "message")}, such as ${describeMessage(first)}, ${times(first)}.`,
      evidence: listed(doubled, (message) => `${describeMessage(message)}: ${times(message)}`),
      fix: "Store each message once: bootstrap, commitTurn and a retry of either can all bring the same one.",
      place: atMessage(turn, "inAssembly", messages.findIndex(isDoubled)),
    };
  },
};
