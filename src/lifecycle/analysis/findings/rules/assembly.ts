import type { AgentMessage } from "../../../domain/engine/messages.ts";
import { usableTokens } from "../../../domain/projection/limits.ts";
import { head, plural } from "../../../support/basics.ts";
import {
  describe,
  halfPairsIn,
  isEmptyUtterance,
  isSummary,
  keyOf,
  keysOf,
  listed,
  outlinesOf,
  quote,
  tally,
  tokensIn,
  wordsOf,
} from "../../context/messages.ts";
import { atMessage, type Turn, type TurnRule } from "../evidence.ts";

// Faults in what the engine assembled. Whatever its input already had is not held against it.

const ENGINE_ERROR = { severity: "error", blame: "engine" } as const;
const ROLES = ["user", "assistant", "toolResult", "bashExecution", "custom", "compactionSummary", "branchSummary"];
/** Enough of a text's start to recognise it once it has been cut or wrapped. */
const RECOGNISABLE_CHARS = 48;

const assembledIn = ({ assembly }: Turn): AgentMessage[] => assembly?.messages ?? [];

const invalidShape: TurnRule = (turn) => {
  const [{ history }, messages] = [turn, assembledIn(turn)];
  const roles = new Set([...ROLES, ...history.map(({ role }) => role)]);
  const stranger = messages.findIndex(({ role }) => !roles.has(role));
  const outlines = outlinesOf(messages);
  const addedEmpty = outlines.filter(isEmptyUtterance).length - outlinesOf(history).filter(isEmptyUtterance).length;
  if (stranger < 0 && addedEmpty <= 0) return undefined;
  return {
    rule: "invalid-shape",
    ...ENGINE_ERROR,
    ...(stranger >= 0
      ? {
          subject: "role",
          message: `Message ${stranger + 1} of the assembly has the unknown role ${quote(messages[stranger]?.role ?? "")}.`,
          fix: "Use one of OpenClaw's roles. Instructions belong in systemPromptAddition.",
        }
      : {
          subject: "empty",
          message: `The assembly has ${plural(addedEmpty, "empty message")} that the transcript does not, and providers reject those.`,
          fix: "Leave a message out when nothing is left of its content.",
        }),
    place: atMessage(turn, "inAssembly", stranger >= 0 ? stranger : outlines.findLastIndex(isEmptyUtterance)),
  };
};

/** The newest exchange, if the turn before added it and it ended well. An engine is not given the other kind. */
function previousExchange({ history, previous }: Turn): { start: number; messages: AgentMessage[] } | undefined {
  const start = history.findLastIndex(({ role }) => role === "user");
  const ending = history.at(-1);
  const endedWell = ending?.role === "assistant" && !["aborted", "error"].includes(String(ending.stopReason));
  if (start < (previous?.history.length ?? 0) || !endedWell || previous?.heartbeat) return undefined;
  return { start, messages: history.slice(start).filter((message) => wordsOf(message).trim() !== "") };
}

/** Whether the assembly has something new that may stand for what it left out. */
function hasNewSummary({ history, assembly, previous, compactions }: Turn): boolean {
  const known = new Set([...history, ...(previous?.assembly?.messages ?? [])].map(keyOf));
  const compacted = compactions.some(({ audits }) => audits.some(({ backend }) => backend === "engine"));
  return assembly?.messages.some((message) => !known.has(keyOf(message)) && (compacted || isSummary(message))) ?? false;
}

const recentTurnMissing: TurnRule = (turn) => {
  const { history, assembly, previous, setup } = turn;
  const exchange = previousExchange(turn);
  if (!assembly || !exchange?.messages.length) return undefined;
  // A reply such as "Done." proves nothing when an older turn ended the same way.
  const older = new Set(keysOf(history).slice(0, exchange.start));
  const unique = exchange.messages.filter((message) => !older.has(keyOf(message)));
  const texts = [assembly.systemPromptAddition ?? "", ...assembly.messages.map(wordsOf)];
  const isThere = (message: AgentMessage): boolean => {
    const start = head(wordsOf(message).trim(), RECOGNISABLE_CHARS);
    return texts.findLastIndex((text) => text.includes(start)) >= 0;
  };
  if ((unique.length > 0 ? unique : exchange.messages).some(isThere) || hasNewSummary(turn)) return undefined;
  if (tokensIn(exchange.messages) > usableTokens(setup.tokenBudget)) return undefined;

  const unchanged = previous?.assembly?.messages.map(keyOf).join() === assembly.messages.map(keyOf).join();
  return {
    rule: "recent-turn-missing",
    ...ENGINE_ERROR,
    message:
      `The assembly of ${plural(assembly.messages.length, "message")} ${unchanged ? "has not changed since the turn before, and " : ""}` +
      `lacks the previous exchange, which began ${quote(wordsOf(exchange.messages[0] as AgentMessage))}.`,
    fix: "Store each turn before the next assemble, and cut the oldest messages rather than the newest.",
    place: atMessage(turn, "inHistory", exchange.start),
  };
};

/** Where the assembly ends in the current prompt, bare or with a time stamp, a sender or metadata around it. */
function echoedPromptAt({ history, assembly, prompt }: Turn): number | undefined {
  const messages = assembly?.messages ?? [];
  const typed = prompt.trim();
  const isPrompt = (message: AgentMessage): boolean => {
    if (message.role !== "user" || isSummary(message)) return false;
    const text = wordsOf(message).trim();
    const start = text.lastIndexOf(typed);
    const [before, after] = [text.slice(0, start), text.slice(start + typed.length)];
    return start >= 0 && /(?:^|[\n\]>:] ?)$/.test(before.slice(-2)) && /^(?:$| ?[\n<[])/.test(after);
  };
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  const index = messages.findLastIndex((message, at) => at > lastReply && isPrompt(message));
  if (index < 0) return undefined;
  // A turn that failed and is being retried leaves the same words at the end of the history.
  const isRetry = history
    .filter(({ role }) => role === "user")
    .slice(-1)
    .some(isPrompt);
  return isRetry && messages.filter(isPrompt).length <= history.filter(isPrompt).length ? undefined : index;
}

const duplicatedPrompt: TurnRule = (turn) => {
  const { assembly, prompt } = turn;
  const index = echoedPromptAt(turn);
  const echo = assembly?.messages[index ?? -1];
  if (!echo) return undefined;
  const removed = echo === assembly.messages.at(-1) && wordsOf(echo).trim() === prompt.trim();
  return {
    rule: "duplicated-prompt",
    severity: "warning",
    blame: "engine",
    subject: String(removed),
    message: removed
      ? `The assembly ends in the current prompt, ${quote(prompt)}: Turnscope removes that copy, but OpenClaw would send both.`
      : `The current prompt reaches the model twice, the first time from the assembly as ${quote(wordsOf(echo))}.`,
    fix: "Leave the prompt out of the assembled messages. The host sends it after them.",
    place: atMessage(turn, "inAssembly", index),
  };
};

const duplicatedHistory: TurnRule = (turn) => {
  const [{ history }, messages] = [turn, assembledIn(turn)];
  // Behind a summary, the transcript may have had the same words at another time.
  const summarized = history.some(isSummary);
  const identity = (message: AgentMessage): string => (summarized ? `${message.timestamp} ` : "") + keyOf(message);
  const echo = echoedPromptAt(turn);
  const identities = (all: AgentMessage[]): string[] => (summarized ? all.map(identity) : keysOf(all));
  const said = tally(identities(history));
  const sent = tally(identities(messages).filter((_identity, index) => index !== echo));
  if (!sent.entries().some(([key, times]) => times > (said.get(key) ?? Infinity))) return undefined;
  const isDoubled = (message: AgentMessage): boolean =>
    (sent.get(identity(message)) ?? 0) > (said.get(identity(message)) ?? Infinity) && wordsOf(message).trim() !== "";
  const doubled = [...new Map(messages.filter(isDoubled).map((message) => [identity(message), message])).values()];
  const [first] = doubled;
  if (!first) return undefined;
  const times = (message: AgentMessage): string =>
    `${plural(sent.get(identity(message)) ?? 0, "time")} for ${said.get(identity(message))} in the transcript`;
  return {
    rule: "duplicated-history",
    ...ENGINE_ERROR,
    message: `The assembly repeats ${plural(doubled.length, "message")}, such as ${describe(first)}, ${times(first)}.`,
    evidence: listed(doubled, (message) => `${describe(message)}: ${times(message)}`),
    fix: "Store each message once: bootstrap, commitTurn and a retry of either can all bring the same one.",
    place: atMessage(turn, "inAssembly", messages.findIndex(isDoubled)),
  };
};

const brokenToolPair: TurnRule = (turn) => {
  const [{ history }, messages] = [turn, assembledIn(turn)];
  const inherited = new Set(halfPairsIn(outlinesOf(history)).map(({ id }) => id));
  const broken = halfPairsIn(outlinesOf(messages)).filter(({ id }) => !inherited.has(id));
  const [first] = broken;
  if (!first) return undefined;
  const lack = ({ id, has }: typeof first): string =>
    has === "call" ? `the call ${id} has no result after it` : `the result of ${id} has no call before it`;
  return {
    rule: "broken-tool-pair",
    ...ENGINE_ERROR,
    message: `The assembly breaks ${plural(new Set(broken.map(({ id }) => id)).size, "tool pair")}: ${lack(first)}.`,
    evidence: broken.length > 1 ? listed(broken, lack) : undefined,
    fix: "Keep or drop a tool call and its result together. Cutting just before a user message does that.",
    place: atMessage(turn, "inAssembly", first.index),
  };
};

const inventedResult: TurnRule = (turn) => {
  const [{ history }, messages] = [turn, assembledIn(turn)];
  const results = history.filter(({ role }) => role === "toolResult");
  const idsOf = (failed: boolean): Set<unknown> =>
    new Set(results.filter(({ isError }) => Boolean(isError) === failed).map(({ toolCallId }) => toolCallId));
  const succeeded = idsOf(false).difference(idsOf(true));
  const invented = messages.filter(({ isError, toolCallId }) => isError && succeeded.has(toolCallId));
  const [first] = invented;
  if (!first) return undefined;
  return {
    rule: "invented-result",
    ...ENGINE_ERROR,
    message: `The assembly replaces ${plural(invented.length, "real tool result")} with an error, such as ${quote(wordsOf(first))} for ${first.toolCallId}.`,
    fix: "Look through the whole history for a call's result before making one up for it.",
    place: atMessage(turn, "inAssembly", messages.indexOf(first)),
  };
};

export const ASSEMBLY_RULES = [
  invalidShape,
  recentTurnMissing,
  duplicatedPrompt,
  duplicatedHistory,
  brokenToolPair,
  inventedResult,
];
