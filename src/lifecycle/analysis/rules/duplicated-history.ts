import { toolCallsOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { wordsIn } from "../../domain/turn/origin.ts";
import { inTranscript } from "../../domain/views/link.ts";
import { plural } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { estimateTokensOf } from "../../support/estimate.ts";
import { keyOf, tally, tokensIn, wordsOf } from "../context/messages.ts";
import { numberOf, type Turn } from "../conversation/conversation.ts";
import { resetsIn } from "../conversation/resets.ts";
import { cutsOf } from "../findings/cuts.ts";
import { echoedPromptAt } from "../findings/echoed-prompt.ts";
import type { SessionEvidence, TurnEvidence } from "../findings/evidence.ts";
import { isRetry } from "../findings/failures.ts";
import type { Hit } from "../findings/finding.ts";
import { atMessage } from "../findings/links.ts";
import { outlinesOf } from "../findings/outlines.ts";
import type { Rule } from "../findings/rule.ts";
import { costOfCarrying, sizedCallsIn, sizedCallsOf } from "../findings/spending.ts";
import { describeMessage, describeTurns, listed, quote } from "../findings/wording.ts";

const TRIFLE_TOKENS = 200;
const MIN_COPIES = 3;

function inAssembly(evidence: TurnEvidence): Hit | undefined {
  const { turn, assembly, assembled, transcript } = evidence;
  const [{ history }, messages] = [turn, assembly?.messages ?? []];
  // Behind a summary, the transcript may have had the same words at another time.
  const summarized = transcript.hasSummary;
  const isSuspect = (key: string): boolean => summarized || assembled.count(key) > (transcript.count(key) || Infinity);
  if (assembled === transcript || !assembled.repeated.values().some(isSuspect)) return undefined;

  const identity = (message: AgentMessage): string => (summarized ? `${message.timestamp} ` : "") + keyOf(message);
  const echo = echoedPromptAt(evidence);
  const said = tally(history.map(identity));
  const sent = tally(messages.map(identity).filter((_identity, index) => index !== echo));
  const isDoubled = (message: AgentMessage): boolean =>
    (sent.get(identity(message)) ?? 0) > (said.get(identity(message)) ?? Infinity) && wordsOf(message).trim() !== "";
  const doubled = [...new Map(messages.filter(isDoubled).map((message) => [identity(message), message])).values()];
  const [first] = doubled;
  // On a gateway, a few of the model's own words twice are not worth an operator's time.
  const isTrifle =
    doubled.every((each) => each.role === "assistant" && !toolCallsOf(each)[0]) && tokensIn(doubled) < TRIFLE_TOKENS;
  if (!first || (isTrifle && !turn.conversation.has("host"))) return undefined;
  const times = (message: AgentMessage): string =>
    `${plural(sent.get(identity(message)) ?? 0, "time")} for ${said.get(identity(message))} in the transcript`;
  return {
    severity: "error",
    blame: "engine",
    cost: costOfCarrying(tokensIn(doubled), sizedCallsIn(turn)),
    message: `The assembly repeats ${plural(doubled.length, "message")}, such as ${describeMessage(first)}, ${times(first)}.`,
    evidence: listed(doubled, (message) => `${describeMessage(message)}: ${times(message)}`),
    fix: "Store each message once: bootstrap, commitTurn and a retry of either can all bring the same one.",
    place: atMessage(turn, "inAssembly", messages.findIndex(isDoubled)),
  };
}

const describePrompt = derived((turn: Turn) => describeMessage(turn.said[0]));

function havePromptsAlike(first: Turn, second: Turn): boolean {
  const print = outlinesOf(first)[0]?.textPrint;
  return print === undefined
    ? first.root.input.prompt === second.root.input.prompt
    : print === outlinesOf(second)[0]?.textPrint;
}

/** A prompt that a file has twice, down to the time at which it was sent. A retry comes at once, and is told of below. */
function inFile({ conversation }: SessionEvidence): Hit[] {
  if (conversation.has("assembly")) return [];
  const firsts = new Map<number, Turn>();
  let newest = 0;
  return conversation.turns.flatMap((turn): Hit[] => {
    const outlines = outlinesOf(turn);
    const sentAt = outlines[0]?.sentAt;
    if (!sentAt) return [];
    const first = firsts.get(sentAt);
    if (!first) firsts.set(sentAt, turn);
    newest = Math.max(newest, sentAt);
    if (!first || sentAt === newest || !havePromptsAlike(first, turn)) return [];
    return [
      {
        severity: "error",
        blame: "input",
        message: `The transcript has the prompt of turn ${numberOf(first)} a second time, with the same time stamp: ${describePrompt(first)}.`,
        fix: "Take the copy out of the transcript, or the agent may act on it again. Look for a compaction or a retry that writes old messages anew.",
        place: inTranscript(turn.id, -outlines.length),
      },
    ];
  });
}

/** Each retry of a failed request stored the prompt again, and every later request carries all the copies. */
function onRetry({ conversation }: SessionEvidence): Hit[] {
  if (conversation.has("host")) return [];
  const runs: Turn[][] = [];
  for (const turn of conversation.turns) {
    if (isRetry(turn)) runs.at(-1)?.push(turn);
    else runs.push([turn]);
  }
  return runs
    .filter(({ length }) => length >= MIN_COPIES)
    .map((run): Hit => {
      const [first, last] = [run[0], run.at(-1)] as [Turn, Turn];
      const ends = [...cutsOf(conversation), ...resetsIn(conversation)].map(({ turn }) => turn);
      const until = Math.min(...ends.filter((turn) => turn >= numberOf(last)));
      const carriers = sizedCallsOf(conversation).filter(({ turn }) => turn >= numberOf(last) && turn <= until);
      return {
        severity: "error",
        blame: "input",
        subject: "retry",
        weight: run.length,
        cost: costOfCarrying((run.length - 1) * estimateTokensOf(first.root.input.prompt), carriers),
        message: `One prompt is stored ${run.length} times, once for each retry after ${quote(first.root.output?.error ?? "no reply")}, in ${describeTurns(numberOf(first), numberOf(last))}: ${quote(wordsIn(first.root.input.prompt))}.`,
        fix: "The model sees every copy, and may act on each. Update OpenClaw, and take the copies out with /compact or /new.",
        place: inTranscript(last.id, -outlinesOf(last).length),
      };
    });
}

const id = "duplicated-history";
export const duplicatedHistory: Rule[] = [
  { id, version: 2, needs: ["assembly"], scope: "turn", check: inAssembly },
  { id, version: 1, needs: [], scope: "session", check: inFile },
  { id, version: 1, needs: [], scope: "session", check: onRetry },
];
